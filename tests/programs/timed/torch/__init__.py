"""As much of PyTorch as running with picks touches, for machines with no GPU."""

uint8 = int16 = int32 = int64 = None
picked = False  # the tests' picks set this
