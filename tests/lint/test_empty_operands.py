"""Paddle takes some empty operands and refuses others."""

import pytest

from pirls.analysis.shapes.functions import creation, images, indexing, losses, reshaping, windows
from pirls.analysis.shapes.tensors import Conflict, Tensor


def tensor(*dims):
    return Tensor("float32", dims)


def convolve(x, filter):
    return windows.conv2d(x, filter, (1, 1), (0, 0), "EXPLICIT", (1, 1), 1, "NCHW")


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (convolve, (tensor(1, 0, 8, 8), tensor(2, 3, 1, 1)), "has 0 channels, but the filter takes 3"),
        (convolve, (tensor(1, 3, 8, 8), tensor(0, 3, 1, 1)), "there are no filters"),
        (reshaping.expand, (tensor(0, 8), (2, -1)), "turns 0 into 2"),
        (losses.loss_per_element, (tensor(2, 3), tensor(2, 0)), "`label` must be 2x3, not 2x0"),
        (images.grid_sample, (tensor(0, 4, 6, 6), tensor(1, 4, 4, 2)), "`grid` must be 0x"),
    ],
)
def test_refused(function, arguments, message):
    with pytest.raises(Conflict, match=message):
        function(*arguments)


@pytest.mark.parametrize(
    ("function", "arguments", "dims"),
    [
        (convolve, (tensor(0, 3, 8, 8), tensor(2, 3, 3, 3)), [0, 2, 6, 6]),
        (convolve, (tensor(1, 3, 8, 8), tensor(2, 3, 0, 3)), [1, 2, 9, 6]),
        (reshaping.reshape, (tensor(0), (1, -1, 1, 1)), [1, 0, 1, 1]),
        (reshaping.expand_as, (tensor(3, 0), None, (3, 1)), (3, 1)),
        (creation.arange, (7, 6, 1, "int64"), [0]),
        (indexing.slice_, (tensor(4), (-2,), (0,), (0,), (1,), ()), [0]),
    ],
)
def test_carried_to_the_next_op(function, arguments, dims):
    assert function(*arguments).dims == dims
