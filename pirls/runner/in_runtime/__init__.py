"""Runs in the runtime's own Python, from 3.8 on, which has NumPy and need not have pirls."""
