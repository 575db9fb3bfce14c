from types import SimpleNamespace as Fields


class CachingAutotuner:
    def __init__(self, name, parameters, blocks, num_warps):
        self.filename, self.inductor_meta = None, {"kernel_name": name}
        self.fn = Fields(params=[Fields(name=one, is_constexpr=False) for one in parameters])
        self.launchers = [Fields(config=Fields(kwargs=blocks, num_warps=num_warps, num_stages=1))]

    def run(self, *args, stream):
        pass
