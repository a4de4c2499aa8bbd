"""Rewrites that leave every output as it is. `simplify.py` lists them in order."""
