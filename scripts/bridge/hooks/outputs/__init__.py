"""Compares what a kernel writes with its pick and without, on the inputs of a running program."""
