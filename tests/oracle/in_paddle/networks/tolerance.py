"""How far honest float32 arithmetic may stray. This module needs no Paddle."""

import numpy as np

TOLERANCE = 1e-4


def excess(wanted, found):
    """The largest error, in units of what is allowed: a share of the value plus the tensor's spread."""
    errors = np.abs(found - wanted) / (TOLERANCE * (np.abs(wanted) + wanted.std()))
    return float(np.nan_to_num(errors, nan=np.inf).max())
