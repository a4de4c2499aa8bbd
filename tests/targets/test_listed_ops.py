"""A case that is refused passes the oracle's test, so these pin what must stay on the page of ops."""

import pytest

from pirls.targets.known import TARGETS
from tools.target_ops import listed

NEEDED = {
    *("conv2d", "batch_norm", "pool2d", "bilinear_interp", "matmul", "layer_norm", "softmax", "embedding"),
    *(
        "rnn",
        "multiclass_nms3",
        "grid_sample",
        "set_value",
        "shape64",
        "add_",
        "cumsum",
        "flip",
        "if",
        "while",
    ),
}


@pytest.mark.parametrize("target", TARGETS)
def test_each_target_takes_the_ops_of_common_models(target):
    assert NEEDED - {*listed(target)} == set()
