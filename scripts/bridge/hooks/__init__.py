"""Runs inside a program that kscript captures, traces, or runs with picks.

Any Python that the program starts loads the hooks, so they keep to the syntax of Python 3.8. Only
the recorders and what they import need more, and they are loaded once a graph or a kernel runs.
"""
