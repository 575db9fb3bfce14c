"""Compiles one config of a Triton kernel."""
