"""Mismatches that Paddle builds without a word, and refuses when it runs."""

import pytest

from pirls.lint.shapes.functions import norms, products, windows
from pirls.lint.shapes.tensors import Conflict, Tensor


def tensor(*dims):
    return Tensor("float32", dims)


def convolve(x, filter, groups=1, layout="NCHW"):
    return windows.conv2d(x, filter, (1, 1), (0, 0), "EXPLICIT", (1, 1), groups, layout)


def test_channels_against_the_filter():
    with pytest.raises(Conflict, match=r"has 4 channels, but the filter takes 6 \(2 groups of 3\)"):
        convolve(tensor(1, 4, 8, 8), tensor(2, 3, 1, 1), groups=2)


def test_unknown_channels_fit_any_filter():
    assert convolve(tensor(1, -1, 8, 8), tensor(2, 3, 1, 1)).dims == [1, 2, 8, 8]


def test_a_filter_with_its_channels_last_is_no_conflict():
    assert convolve(tensor(1, 8, 8, 4), tensor(2, 3, 3, 4), layout="NHWC").dims is None


def test_a_scale_against_the_normalised_dims():
    with pytest.raises(Conflict, match="has 6 values from dim 1 on, but `scale` has 3"):
        norms.layer_norm(tensor(5, 2, 3), tensor(3), None, 1e-5, 1)


def test_inner_dims_blame_the_transposition():
    with pytest.raises(Conflict, match="the inner dims, 3 and 4, differ") as caught:
        products.matmul(tensor(2, 3), tensor(3, 4), False, True)
    assert caught.value.attribute == "transpose_y"


def test_an_empty_product_is_no_conflict():
    assert products.matmul(tensor(0, 3), tensor(4, 2), False, False).dims == [0, 2]
