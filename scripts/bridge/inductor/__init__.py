"""Reads the modules that Inductor generated, and what a capture recorded of them."""
