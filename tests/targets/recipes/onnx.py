"""Ops that only ONNX takes as they are."""

import numpy as np

from tests.targets.claims import tried_apart
from tests.targets.drawing import recipe

# Paddle 3's predictor drops these, so tests/oracle/test_onnx.py holds them against Paddle 2.6.
tried_apart("quantize_linear dequantize_linear")


@recipe("round")
def rounded(b):
    return {"x": b.data(among=[-2.5, -1.5, -0.5, 0.49999997, 0.5, 1.5, 2.5, 7.3, -1e9]), "decimals": 0}


@recipe("multinomial", [1, 2])
def drawn_for_certain(b):
    def one_hot(shape):
        return 3 * np.eye(shape[-1], dtype="float32")[b.numbers.integers(shape[-1], size=shape[:-1])]

    replacement = b.get("replacement", True)
    count = b.get("num_samples", 1) if replacement else 1
    return {"x": b.tensor(b.dims(), one_hot), "num_samples": count, "replacement": replacement}
