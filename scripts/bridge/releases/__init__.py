"""The release adapters: all that names the internals of PyTorch or Triton."""
