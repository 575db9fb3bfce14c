"""Runs a module's reference function, with NumPy or PyTorch."""
