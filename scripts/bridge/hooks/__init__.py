"""Runs inside a program that kscript captures or traces.

Any Python that the program starts loads the hooks, so they keep to the syntax of Python 3.8. Only
`recorder` and what it imports need more, and they are loaded once Inductor runs a graph.
"""
