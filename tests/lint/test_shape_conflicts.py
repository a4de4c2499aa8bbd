"""Ops that cannot run. Paddle refuses to build them, so the differential test never sees them."""

import pytest

from pirls.analysis.shapes.functions import (
    creation,
    detection,
    indexing,
    joining,
    linear_algebra,
    losses,
    reductions,
    reshaping,
    sequences,
)
from pirls.analysis.shapes.tensors import Conflict, Tensor


def tensor(*dims):
    return Tensor("float32", dims)


def ints(*dims, constant=None):
    return Tensor("int64", dims, constant)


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
        (indexing.gather_nd, (tensor(2, 3), ints(5, 3)), "3 coordinates", ""),
        (reductions.reduce, (tensor(2, 3), (2,), False), "axis 2 is out of range", "axis"),
        (reductions.top_k, (tensor(2, 3), 4, -1), "k is 4, but dim 1 is only 3", ""),
        (linear_algebra.square, (tensor(2, 3),), "2 rows and 3 columns", ""),
        (creation.create, ((2, -1), "float32"), "`shape` must be at least 0, not -1", "shape"),
        (creation.int_array, ((2,), "float32"), "must be int32 or int64, not float32", "dtype"),
        (creation.random_fractions, ((2,), "int32"), "no kernel of this op for int32", "dtype"),
        (creation.tril_indices, (3, -1, 0, "int64"), "a side of -1", ""),
        (reductions.arg_extreme, (tensor(2), 0, False, False, "bool"), "not bool", "dtype"),
        (linear_algebra.einsum, ([tensor(2, 3), tensor(4, 5)], "ij,jk->ik"), "both 3 and 4", ""),
        (indexing.crop, (tensor(4), (3,), (2,)), "ends at 5, but dim 0 is only 4", ""),
        (indexing.set_value, (tensor(4), (0,), (2,), (0,), (0,), (), (), (1,), (1.0,)), "holds a 0", ""),
        (indexing.set_value, (tensor(4), tensor(3), (0,), (2,), (1,), (0,), (), ()), "3 cannot fill 2", ""),
        (indexing.put, (tensor(4), ints(2), ints(2), 0), "`values` is int64", ""),
        (reductions.reduce, (tensor(2, 3), (1, -1), False), "repeats axis 1", "axis"),
        (indexing.gather, (tensor(4), ints(2, 5), 0), "must be -1x1, not 2x5", ""),
        (reshaping.reshape, (tensor(0), (1, 4)), "the input is empty", ""),
        (creation.arange, (0, None, 0, "int64"), "step is 0", ""),
        (creation.randint, (3, 3, (2,), "int64"), "not below high", "high"),
        (reshaping.reshape, (tensor(-1, 6), (-2, 3)), "at least -1, not -2", "shape"),
        (reshaping.reshape, (tensor(-1, 6), (-1, None, -1)), "more than one -1", ""),
        (reshaping.reshape, (tensor(6), (6, 0)), "has no dim 1", ""),
        (reshaping.transpose, (tensor(2, 3), (1, 0, 7)), "perm has 3 axes for 2 dims", "perm"),
        (reshaping.flatten, (tensor(2, 3), 0, 2), "stop_axis 2 is out of range", "stop_axis"),
        (reshaping.expand, (tensor(3), (-1, 3)), "a new dim a negative size", ""),
        (reshaping.expand, (tensor(1, 3), (3,)), "has 1 dims, but the input has 2", ""),
        (reshaping.tile, (tensor(3), (None, -1)), "at least 0, not -1", "repeat_times"),
        (reshaping.repeat_interleave, (tensor(3), 0, 0), "at least 1, not 0", "repeats"),
        (reshaping.flip, (tensor(2, 3), (1, 1)), "repeats 1", "axis"),
        (reshaping.roll, (tensor(2, 3), (1,), (0, 1)), "needs 2", ""),
        (reshaping.diag_embed, (tensor(3), 0, 1, -1), "dim1 and dim2 are both axis 1", "dim2"),
        (joining.concat, ([tensor(2), ints(2)], None), "have float32 and int64", ""),
        (joining.split, (tensor(-1), (-1, -1), 0), "more than one -1", ""),
        (joining.split, (tensor(8), (-1, 4, 4), 0), "leave nothing", ""),
        (joining.split_evenly, (tensor(6), 0, 0), "at least 1, not 0", "num"),
        (joining.split_evenly, (tensor(6), 2, -1), "at least 0, not -1", "axis"),
        (indexing.slice_, (tensor(2, 3), (1,), (3,), (4,), (1,), (1,)), "leaves 0 of it", ""),
        (indexing.strided_slice, (tensor(4), (0,), (0,), None, (0,)), "holds a 0", ""),
        (indexing.gather, (tensor(4), tensor(2), 0), "must be int32 or int64, not float32", ""),
        (indexing.gather, (tensor(4), ints(1, constant=4), 0), "index 4 is out of range", ""),
        (indexing.scatter, (tensor(5, 2), ints(4), tensor(4, 3), True), "must be -1x2, not 4x3", ""),
        (reductions.top_k, (tensor(-1), -1, 0), "at least 0, not -1", "k"),
        (reductions.accumulate, (tensor(2), 1, False), "axis 1 is out of range", "axis"),
        (linear_algebra.determinant, (ints(2, 2),), "floating-point dtype, not int64", ""),
        (losses.loss_per_element, (tensor(2, 3), tensor(2, 1)), "`label` must be 2x3, not 2x1", ""),
        (sequences.embedding, (tensor(2), tensor(9, 4)), "must be int32 or int64", ""),
        (sequences.swiglu, (tensor(2, 3), None), "cannot be halved", ""),
        (detection.roi_align, (tensor(1, 3, 8, 8), tensor(2, 4), None, 0, 2, 1.0), "not 0", "pooled_height"),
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


def test_what_some_release_runs_is_no_conflict():
    assert reductions.reduce(tensor(2, 3), (0, 1, 1), False).dims == []
    assert reshaping.flip(tensor(2, 3), (1, -1)).dims == (2, 3)
    assert joining.concat([tensor(2), ints(0)], 0).dims == [2]
    assert indexing.index_add(tensor(5, 2), ints(3), tensor(4, 2), 0).dims == (5, 2)
    assert creation.data("x", (-1, 3), "float32").dims == [-1, 3]
