"""The Python file that `kscript export` writes."""
