"""Runs kscript's workers on a Ray cluster."""
