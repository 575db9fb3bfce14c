"""As much of PyTorch as the hooks touch, for machines with no GPU."""

from array import array

from . import cuda  # noqa: F401


class Tensor:
    """A dense vector of 64-bit integers."""

    def __init__(self, values):
        self.values = array("q", values)
        self.shape, self.nbytes = (len(self.values),), 8 * len(self.values)

    def data_ptr(self):
        return self.values.buffer_info()[0]

    def numel(self):
        return len(self.values)

    def stride(self):
        return (1,)

    def element_size(self):
        return 8

    def cpu(self):
        return self

    def is_complex(self):
        return False

    contiguous, is_floating_point = cpu, is_complex
