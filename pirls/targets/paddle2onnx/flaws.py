"""The forms of its ops on which Paddle2ONNX aborts, or which it converts to something else, at opset 17."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from math import inf

from pirls.dialects.effects import is_in_place
from pirls.dialects.roles import FETCH, role_of
from pirls.formats.tensors import dims_of, dtype_of
from pirls.ir.editing import position_of
from pirls.ir.operations import Operation, Value
from pirls.targets.form import Form
from pirls.targets.in_place import overwritten_tensors
from pirls.targets.resizing import has_exact_scale, is_scaled_unevenly, shrinks_to_a_pixel


class Flaws:
    """An op's flaws hold for its in-place form too."""

    def __init__(self) -> None:
        self._by_op: dict[str, list[tuple[str, Callable[[Form], object]]]] = defaultdict(list)

    def add(self, names: str, phrase: str, applies: Callable[[Form], object] = lambda form: True) -> None:
        for name in names.split():
            self._by_op[f"pd_op.{name}"].append((phrase, applies))

    def of(self, form: Form) -> str | None:
        """The phrase that says which form is at fault. It is empty if all are."""
        op = form.op
        name = op.name[:-1] if is_in_place(op.name) else op.name
        found = next((phrase for phrase, applies in self._by_op.get(name, ()) if applies(form)), None)
        return "in place, before other readers" if found is None and _is_write_read(op) else found


def _is_write_read(op: Operation) -> bool:
    return any(position_of(user) > position_of(op) for x in overwritten_tensors(op) for user in x.uses)


FLAWS = Flaws()
_flaw = FLAWS.add


def _has_uneven_windows(form: Form) -> bool:
    sizes = zip(form.dims[2:], form.result_dims[2:], strict=True)
    is_global = {*form.result_dims[2:]} == {1}
    return form["adaptive"] and not is_global and any(min(old, new) < 0 or old % new for old, new in sizes)


def _leaves_gaps(form: Form, padding: int = 0) -> bool:
    """Whether a pool's stride, with this padding, may reach beyond its window."""
    windows = zip(form["kernel_size"] or form.contents(1), form["strides"], strict=False)
    return any(size is None or padding + stride > size for size, stride in windows)


def _may_overhang(form: Form) -> bool:
    """ONNX drops a last window that starts in the padding, and counts an overhang differently."""
    if not form["ceil_mode"] or form["adaptive"] or form["global_pooling"]:
        return False
    counts_padding = form["pooling_type"] == "avg" and not form["exclusive"]
    return counts_padding or _leaves_gaps(form, max(form["paddings"]))


def _may_wrap_twice(form: Form) -> bool:
    shifts = zip(form.contents(1), form["axis"], strict=False)
    return any(shift is None or abs(shift) > form.dims[axis] for shift, axis in shifts)


def _writes_one_row(form: Form) -> bool:
    axes, has_tensor = form["axes"], "with_tensor" in form.op.name
    is_row = len(axes) == 1 and axes == form["decrease_axes"] and not form["none_axes"]
    return has_tensor and (not axes or (is_row and len(dims_of(form.op.operands[1])) == len(form.dims) - 1))


def _has_wrong_states(form: Form) -> bool:
    return form["num_layers"] > 1 and bool(form.op.results[2].uses)


def _has_another_name(form: Form) -> bool:
    source = form.op.operands[0]
    assert source
    return role_of(source.op) in ("input", "parameter") or sum(use.name == FETCH for use in source.uses) > 1


def borrowed_results(op: Operation) -> Iterator[tuple[Operation, int]]:
    """Each `cf.yield` and operand for which its block makes no tensor of its own."""
    for end in op.yields():
        for index, value in enumerate(end.operands):
            if type(value) is not Value or value.block is not end.block or value in end.operands[:index]:
                yield end, index


def starts_read_inside(loop: Operation) -> list[int]:
    """The operands that the body also reads. Paddle2ONNX takes such a read for the loop's variable."""
    read = {value for op in loop.walk() for value in op.operands}
    return [index for index, value in enumerate(loop.operands) if value in read]


def _writes_an_outer_array(form: Form) -> bool:
    array = form.op.operands[0]
    return bool(array and array.block is not form.op.block)


def _is_plain_nms(form: Form) -> bool:
    is_plain = form["nms_eta"] == 1 and form["background_label"] < 0
    return form["keep_top_k"] > 0 and is_plain and len(dims_of(form.op.operands[1])) == 3


REDUCTIONS = "sum mean max min prod all any"
_CONVOLUTIONS = "conv2d conv3d depthwise_conv2d"
_TRANSPOSED = "conv2d_transpose conv3d_transpose depthwise_conv2d_transpose"
_POOLS = "pool2d pool3d max_pool2d_with_index max_pool3d_with_index"
_BLENDING = "linear_interp bilinear_interp bicubic_interp trilinear_interp"

_flaw("dot hardshrink hardtanh index_put log_softmax logsigmoid", "")
_flaw(
    f"{_CONVOLUTIONS} {_TRANSPOSED} {_BLENDING} nearest_interp pool2d pool3d "
    "batch_norm group_norm pixel_shuffle prelu",
    "with the channels last",
    lambda f: f["data_format"].endswith("C") and len(f.dims) > 2,
)
_flaw(
    _CONVOLUTIONS,
    "dilated and padded as SAME",
    lambda f: f["padding_algorithm"] == "SAME" and max(f["dilations"]) > 1,
)
_flaw(_TRANSPOSED, "padded as SAME", lambda f: f["padding_algorithm"] == "SAME")
_flaw(
    _TRANSPOSED, "with an `output_size`", lambda f: f["output_size"] or (f.op.operands[2:] and f.contents(2))
)
_flaw(
    "deformable_conv",
    "with groups of offsets or no mask",
    lambda f: f["deformable_groups"] > 1 or not f.op.operands[3],
)
_flaw(_POOLS, "with windows that may differ in size", _has_uneven_windows)
_flaw(_POOLS, "with a last window that may overhang", _may_overhang)
_flaw(_POOLS, "with its indices in use", lambda f: any(result.uses for result in f.op.results[1:]))
_flaw("pool2d pool3d", "as an average that counts uneven padding", Form.counts_uneven_padding)
_flaw("pool2d pool3d", "as an adaptive maximum", lambda f: f["adaptive"] and f["pooling_type"] == "max")
_flaw(
    "pool2d pool3d",
    "padded as SAME, with gaps between its windows",
    lambda f: f["padding_algorithm"] == "SAME" and _leaves_gaps(f),
)
_flaw(
    "grid_sample",
    "at the nearest pixel of a reflection",
    lambda f: (f["mode"], f["padding_mode"]) == ("nearest", "reflection"),
)
_flaw("group_norm", "on other than four dims", lambda f: len(f.dims) != 4)
_flaw("group_norm", "with only one of a scale and a bias", lambda f: [*f.op.operands].count(None) == 1)
_flaw("layer_norm", "over several axes", Form.normalises_several_axes)
_flaw("nearest_interp", "with `align_corners`", lambda f: f["align_corners"])
_flaw("nearest_interp", "to a given size", lambda f: not (f["scale"] or f.op.operands[3]))
_flaw(
    "bilinear_interp",
    "with a `scale` that may not give whole sizes",
    lambda f: is_scaled_unevenly(f.op) and has_exact_scale(f.op),
)
_flaw(_BLENDING, "if a side comes out as one pixel", lambda f: shrinks_to_a_pixel(f.op))
_flaw("rnn", "unless it is an LSTM or a GRU", lambda f: f["mode"] not in ("LSTM", "GRU"))
_flaw("rnn", "with sequence lengths", lambda f: f.op.operands[3])
_flaw("rnn", "with the last states of several layers in use", _has_wrong_states)
_flaw(
    "matmul",
    "with a flag to transpose beside a vector",
    lambda f: (f["transpose_x"] or f["transpose_y"]) and 1 in (len(f.dims), len(dims_of(f.op.operands[1]))),
)

_flaw("gelu", "with `approximate`", lambda f: f["approximate"])
_flaw("mish", "with a threshold other than 20", lambda f: f["lambda"] != 20)
_flaw("softplus", "with other than the default attributes", lambda f: (f["beta"], f["threshold"]) != (1, 20))
_flaw("thresholded_relu", "with a `value`", lambda f: f["value"])
_flaw(
    "scale",
    "on integers or float64, which it takes through float32",
    lambda f: "int" in f.dtype or f.dtype == "float64",
)
_flaw(
    "acos asin atan cosh sinh softsign tan hardswish hardsigmoid",
    "on float64, for which ONNX Runtime has no kernel",
    lambda f: f.dtype == "float64",
)
_flaw("logical_and logical_or logical_xor logical_not", "on numbers", lambda f: f.dtype != "bool")
_flaw("where assign_value", "on bool", lambda f: dtype_of(f.op.results[0]) == "bool")
_flaw("scale full_like one_hot tile", "on a tensor without dims", lambda f: not f.dims)

_flaw(f"{REDUCTIONS} logsumexp", "with a result without dims", lambda f: not f.result_dims)
_flaw("mean", "without axes", lambda f: not f.contents(1))
_flaw("cumsum", "with `exclusive` or `reverse`", lambda f: f["exclusive"] or f["reverse"])
_flaw(
    "p_norm",
    "with this order, or over all axes",
    lambda f: f["asvector"] or f["porder"] in (0, inf, -inf) or not f.result_dims,
)

_flaw("eye", "with a computed size", lambda f: None in f.contents(0) + f.contents(1))
_flaw("linspace", "with a count that may be 1", lambda f: f.contents(2)[0] in (None, 1))
_flaw(
    "expand full_with_tensor pad3d",
    "with a list of sizes",
    lambda f: f.op.operands[1] and f.op.operands[1].op.name == "builtin.combine",
)
_flaw("tile", "with more repeats than dims", lambda f: len(f.dims) < len(f.result_dims))
_flaw("expand_as", "to a dynamic shape", lambda f: -1 in f["target_shape"])
_flaw(
    "squeeze",
    "without axes, or on one that is not 1",
    lambda f: not f.contents(1) or any(axis is None or f.dims[axis] > 1 for axis in f.contents(1)),
)
_flaw(
    "unsqueeze",
    "with axes that do not ascend from 0",
    lambda f: (
        len(axes := f.contents(1)) > 1 and (None in axes or min(axes) < 0 or [*axes] != sorted({*axes}))
    ),
)
_flaw("flip", "along a dynamic axis", lambda f: any(f.dims[axis] < 0 for axis in f["axis"]))
_flaw("repeat_interleave", "with dynamic dims or a negative axis", lambda f: f["axis"] < 0 or -1 in f.dims)
_flaw("roll", "with a shift that may exceed the size", lambda f: not f["axis"] or _may_wrap_twice(f))
_flaw("split", "with computed sections that may hold -1", Form.may_infer_a_section)
_flaw("split", "with a -1 for a dynamic size", lambda f: -1 in f.contents(1) and -1 in f.dims)
_flaw("slice", "at an index that may be -1", Form.may_take_the_last)
_flaw("gather", "with a column of indices", lambda f: len(dims_of(f.op.operands[1])) == 2)
_flaw("masked_select", "with a mask that is broadcast", lambda f: f.dims != dims_of(f.op.operands[1]))
_flaw(
    "set_value set_value_with_tensor",
    "unless it sets all of `x[i]` to a tensor",
    lambda f: not _writes_one_row(f),
)
_flaw(
    "if while",
    "with a region that gives one value twice, or one that it did not compute",
    lambda f: any(borrowed_results(f.op)),
)
_flaw("while", "with a body that reads a variable's first value", lambda f: starts_read_inside(f.op))
_flaw("array_write", "on an array from outside its region", _writes_an_outer_array)
_flaw("fetch", "of an input, a parameter or another output", _has_another_name)

_flaw(
    "multiclass_nms3",
    "without `keep_top_k`, or with `nms_eta`, a background or boxes for each class",
    lambda f: not _is_plain_nms(f),
)
_flaw(
    "multiclass_nms3 roi_align",
    "unless the batch is 1, which `pirls edit --shape` can set",
    lambda f: f.dims[0] != 1,
)
_flaw(
    "multiclass_nms3",
    "with a dynamic number of boxes or classes",
    lambda f: -1 in dims_of(f.op.operands[1])[1:],
)
_flaw(
    "multiclass_nms3",
    "with more boxes than `nms_top_k`",
    lambda f: f["nms_top_k"] < dims_of(f.op.operands[1])[2],
)
_flaw("roi_align", "without `aligned`", lambda f: not f["aligned"])
_flaw("yolo_box", "with `iou_aware`", lambda f: f["iou_aware"])
