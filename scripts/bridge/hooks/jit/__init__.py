"""Captures the kernels that a program launches through Triton itself, and not through Inductor."""
