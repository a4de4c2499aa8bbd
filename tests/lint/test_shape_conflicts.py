"""Ops that cannot run. Paddle refuses to build them, so the differential test never sees them."""

import pytest

from pirls.lint.shapes.functions import indexing, joining, linear_algebra, reductions, reshaping
from pirls.lint.shapes.tensors import Conflict, Tensor


def tensor(*dims):
    return Tensor("float32", dims)


@pytest.mark.parametrize(
    ("function", "arguments", "message", "attribute"),
    [
        (reshaping.reshape, (tensor(2, 6), (0, 5)), "holds 10 elements, but the input has 12", ""),
        (reshaping.reshape, (tensor(2, 6), (-1, 5)), "needs a multiple of 5 elements", ""),
        (reshaping.transpose, (tensor(-1, 3), (1, -1)), "repeats axis 1", "perm"),
        (reshaping.transpose, (tensor(2, 3), (0, 2)), "perm 2 is out of range for 2 dims", "perm"),
        (reshaping.transpose, (tensor(2, 3, 4), (1, 0)), "perm has 2 axes for 3 dims", "perm"),
        (reshaping.flatten, (tensor(2, 3, 4), -1, 1), "comes after stop_axis 1", "start_axis"),
        (reshaping.expand, (tensor(3), (2, 4)), "turns 3 into 4", ""),
        (joining.concat, ([tensor(2, 3), tensor(5, 4)], 0), "agree in dim 1, but have 3 and 4", ""),
        (joining.stack, ([tensor(2, 3), tensor(2)], 0), "have 1 and 2 dims", ""),
        (joining.split, (tensor(6), (2, 3), 0), "add up to 5, but dim 0 is 6", ""),
        (joining.split_evenly, (tensor(2, 7), 2, -1), "dim 1 is 7", "num"),
        (indexing.gather_nd, (tensor(2, 3), tensor(5, 3)), "3 coordinates", ""),
        (reductions.reduce, (tensor(2, 3), (2,), False), "axis 2 is out of range", "axis"),
        (reductions.top_k, (tensor(2, 3), 4, -1), "k is 4, but dim 1 is only 3", ""),
        (linear_algebra.square, (tensor(2, 3),), "2 rows and 3 columns", ""),
    ],
)
def test_conflict_gives_its_reason(function, arguments, message, attribute):
    with pytest.raises(Conflict, match=message) as raised:
        function(*arguments)
    assert raised.value.attribute == attribute


def test_unknown_dims_never_conflict():
    assert reshaping.reshape(tensor(-1, 6), (-1, 5)).dims == [-1, 5]
    assert joining.concat([tensor(2, -1), tensor(5, 4)], 0).dims == [7, 4]


def test_one_unknown_bound_hides_the_others():
    sliced = indexing.slice_(tensor(4, 4, 4), (1, 2), (1, 0), (4, None), (1, -1), ())
    assert sliced.dims == [4, -1, -1]
