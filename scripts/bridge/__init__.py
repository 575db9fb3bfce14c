"""kscript's Python, which talks to Triton, PyTorch and Ray. It is unpacked as `kscript_bridge`."""
