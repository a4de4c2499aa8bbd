"""Exact ways to say an op with others. A target that cannot take the op gets these."""
