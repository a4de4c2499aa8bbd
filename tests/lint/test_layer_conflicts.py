"""Mismatches that Paddle builds without a word, and refuses when it runs."""

import shutil
from pathlib import Path

import pytest

from pirls.analysis.shapes.dtypes import check_dtypes
from pirls.analysis.shapes.functions import elementwise, images, norms, products, windows
from pirls.analysis.shapes.tensors import Conflict, Tensor
from pirls.cli.main import main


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


@pytest.mark.parametrize(
    ("function", "arguments", "message"),
    [
        (convolve, (tensor(1, 6, 3, 3), tensor(4, 6, 5, 5)), "a window of 5 does not fit in a side of 3"),
        (convolve, (tensor(1, 4, 8, 8), tensor(3, 2, 1, 1), 2), "3 filters do not divide into 2 groups"),
        (convolve, (tensor(1, -1, 8, 8), tensor(3, 2, 1, 1), 0), "`groups` must be at least 1, not 0"),
        (windows.unfold, (tensor(1, 1, -1, -1), (2, 2), (0, 1), (0,) * 4, (1, 1)), "`strides` must be"),
        (windows.fold, (tensor(1, 4, 8), (4, 4), (2, 2), (1, 1), (0,) * 4, (1, 1)), "has room for 9"),
        (norms.group_norm, (tensor(1, 6, 2), None, None, 1e-5, 4, "NCHW"), "do not divide into 4 groups"),
        (norms.layer_norm, (tensor(5, 2), None, None, 0.01, 1), "`epsilon` must be from 0 to 0.001"),
        (norms.layer_norm, (tensor(5, 2), None, None, 1e-5, 2), "begin_norm_axis 2 is out of range"),
        (images.pad3d, (tensor(1, 1, 1, 4, 4), (-3, -3, 0, 0, 0, 0), "constant", 0, "NCDHW"), "would be -2"),
        (images.pixel_shuffle, (tensor(1, 4, 2, 2), -2, "NCHW"), "`upscale_factor` must be at least 1"),
        (elementwise.clip, (tensor(2), 6.0, 0.0), "min, 6, is above max, 0"),
        (elementwise.elementwise, (tensor(8), tensor(0)), "8 and 0 cannot be broadcast"),
    ],
)
def test_what_is_impossible_is_a_conflict(function, arguments, message):
    with pytest.raises(Conflict, match=message):
        function(*arguments)


def test_a_window_may_overhang_by_less_than_a_stride():
    out = windows.conv2d(
        tensor(1, 1, 4, 4), tensor(1, 1, 5, 5), (2, 2), (0, 0), "EXPLICIT", (1, 1), 1, "NCHW"
    )
    assert out.dims == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("op", "dtypes", "message"),
    [
        ("conv2d", {"input": "float64", "filter": "float32"}, "`input` is float64, but `filter` is float32"),
        ("batch_norm_", {"x": "float32", "mean": "float16"}, "`mean` is float16"),
        ("add", {"x": "float16", "y": "float32"}, "`y` is float32"),
        ("tanh_grad", {"out": "float32", "out_grad": "float64"}, "`out_grad` is float64"),
        ("softmax", {"x": "int64"}, "no kernel"),
    ],
)
def test_dtypes_that_no_kernel_takes(op, dtypes, message):
    with pytest.raises(Conflict, match=message):
        check_dtypes(f"pd_op.{op}", dtypes)


@pytest.mark.parametrize(
    ("op", "dtypes"),
    [
        ("pd_op.layer_norm", {"x": "bfloat16", "scale": "float32"}),
        ("pd_op.add", {"x": "float32", "y": "float16"}),
        ("pd_op.add", {"x": "float32", "y": "complex64"}),
        ("pd_op.matmul", {"x": "bool", "y": "float32"}),
        ("onednn_op.conv2d", {"input": "bfloat16", "filter": "float32"}),
    ],
)
def test_mixed_precision_that_paddle_runs(op, dtypes):
    assert check_dtypes(op, dtypes) is None


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("conv_dtypes", "`input` is float64, but `filter` is float32"),
        ("conv_dilation", "`dilations` must be"),
    ],
)
def test_a_conflict_outlasts_the_fix(tmp_path, capsys, name, message):
    path = shutil.copy(Path(__file__).parents[1] / "data" / "cases" / f"{name}.pir", tmp_path)
    assert main(["check", "--fix", path]) == 1
    assert message in capsys.readouterr().out
