"""Paddle Lite, on ARM and on x86."""

import struct
from functools import partial

from pirls.dialects.roles import role_of
from pirls.formats.pdmodel.conventions import Conventions
from pirls.formats.pdmodel.writing import as_pdmodel
from pirls.formats.tensors import dims_of, dtype_of
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor, SimpleType
from pirls.targets import legacy
from pirls.targets.domains import BOOL, F32, INTS, SET_SHAPES, Condition, between, one_of
from pirls.targets.form import Form
from pirls.targets.legacy import ARITHMETIC, LEGACY, LOGICAL, ORDERING
from pirls.targets.resizing import is_scaled_unevenly
from pirls.targets.rewrites.arranging import END, broadcast
from pirls.targets.rewrites.dtypes import in_dtype
from pirls.targets.rewrites.layers import shifted_softmax
from pirls.targets.rewriting import Rewriter
from pirls.targets.target import Forms, Neighbours, Support
from pirls.transform.editor import Editor
from pirls.weights.arrays import HeldWeight
from pirls.weights.parameters import saved_parameters

_NUMBERS = f"{F32} {INTS}"
_ALL = f"{_NUMBERS} {BOOL}"
FORMS = Forms(LEGACY)
_take, _demand = FORMS.take, FORMS.demand

_take(legacy.STRUCTURE)
_take("data feed assign share_data share_data_ shape shape64", f"{_ALL} uint8")
_take(legacy.ARRAYS, _ALL)
_take("full", f"{_ALL} float64")  # often a scalar that becomes an attribute
_take("full_like full_with_tensor nonzero", _ALL)
_take("full_int_array assign_value", _NUMBERS)
_take("abs cos erf exp floor log reciprocal rsqrt sin sqrt square tanh clip linspace mean tril triu", F32)
_take("elu hardsigmoid hardswish relu relu6 sigmoid silu softplus softsign swish thresholded_relu", F32)
_take("gelu", F32, approximate=one_of(False))
_take("leaky_relu", F32, negative_slope=between(-1e30, 1)._replace(samples=(-2.0, 0.0, 1.0)))
_take("mish", F32, **{"lambda": one_of(20)})  # type: ignore[arg-type]
_take("prelu", F32, range(2, 7), mode=one_of("all", "channel"), data_format=legacy.CHANNELS_FIRST)
_take(
    f"{ARITHMETIC} {ORDERING} divide elementwise_pow scale where arange meshgrid cumsum argmax argsort",
    _NUMBERS,
)
_take("equal not_equal remainder one_hot", INTS)  # to it, infinity differs from itself
_take("sum max min prod", _NUMBERS)
_take("sum max min prod mean", None, range(5))
_take("topk", F32, largest=one_of(True))
_take(f"{LOGICAL} logical_not", BOOL)
_take(
    "reshape squeeze unsqueeze transpose tile expand concat stack split split_with_num unbind unstack",
    _NUMBERS,
)
_take(
    "slice strided_slice set_value_with_tensor gather_nd flatten gather index_select scatter_nd_add", _NUMBERS
)
_take("flip", "float32 int64")
_take("roll", F32)
_demand("squeeze", legacy.DROPS_KNOWN_AXES)
_demand("slice strided_slice", legacy.NOT_EMPTY)


def _through_floats(new: Rewriter, op: Operation) -> Value:
    return new.again(new("cast", op.operands[0], dtype="float32"))


def _on_equal_shapes(new: Rewriter, op: Operation) -> Value:
    return new.again(*broadcast(new, [each for each in op.operands if each]))


def _has_equal_shapes(form: Form) -> bool:
    return form.dims == dims_of(form.op.operands[1]) and -1 not in form.dims


def _has_one_number(form: Form) -> bool:
    other = dims_of(form.op.operands[1])
    return {*other} <= {1} and len(other) <= max(form.rank, 1)


def _with_one_more(new: Rewriter, op: Operation) -> Value:
    """One number more is made, and cut off."""
    dtype = dtype_of(op.results[0])
    start, end, step = (new("cast", new("reshape", each, [1]), dtype=dtype) for each in op.operands)
    longer = new.again(new("subtract", start, step), new("maximum", start, end), step, dims=[-1])
    return new("slice", longer, [1], [END], axes=[0])


def _is_never_empty(form: Form) -> bool:
    [start], [end], [step] = (form[name] for name in ("start", "end", "step"))
    return None not in (start, end) or not (step and step > 0 and "int" in form.dtype)


_take(
    "cast",
    f"{_ALL} uint8",
    None,
    Condition(
        "dtype",
        "is between two dtypes that this target has no kernel for",
        lambda f: f["dtype"] == F32 or (f.dtype != "uint8" and (f.dtype, f["dtype"]) != ("int64", "bool")),
        _through_floats,
    ),
    dtype=one_of(*_ALL.split()),
)
_demand(
    f"{ORDERING} equal not_equal",
    Condition(
        "y", "broadcasts", lambda f: _has_one_number(f) or _has_equal_shapes(f), _on_equal_shapes, "", True
    ),
)
_demand(LOGICAL, Condition("y", "broadcasts", _has_equal_shapes, _on_equal_shapes, "", True))
_demand("arange", Condition("end", "may be empty, which aborts", _is_never_empty, _with_one_more, "", True))
_demand(
    "scale",
    Condition(
        "scale",
        "changes nothing, so this target would give its input the result's name",
        lambda f: (f["scale"], f["bias"]) != ((1,), 0) or role_of(f.op.operands[0].op) != "input",  # type: ignore[union-attr]
        lambda new, op: new("assign", op.operands[0]),
    ),
)
_demand(
    "split",
    Condition(
        "sections",
        "has more than one section of a computed size",
        lambda f: sum(size in (None, -1) for size in f["sections"]) <= 1 and f["sections"] != (None,),
        cure=SET_SHAPES,
    ),
)
_demand(
    "strided_slice",
    Condition(
        "strides",
        "steps backward through int32",
        lambda f: f.dtype != "int32" or min(f["strides"]) > 0,
        in_dtype("int32", "int64"),
    ),
)
_demand(
    "scatter_nd_add",
    Condition(
        "index",
        "has an input or indices of one dim",
        lambda f: min(f.rank, len(dims_of(f.op.operands[1]))) > 1,
    ),
)


def _has_alike_batches(form: Form) -> bool:
    x, y = form.dims, dims_of(form.op.operands[1])
    return min(len(x), len(y)) == 2 or [dim == 1 for dim in x[:-2]] == [dim == 1 for dim in y[:-2]]


_take(
    f"embedding layer_norm batch_norm batch_norm_ {legacy.CONVOLUTIONS} {legacy.TRANSPOSED_CONVOLUTIONS}", F32
)
_take("pool2d pad pixel_shuffle unfold grid_sample rnn rnn_", F32)
_take("group_norm instance_norm", F32, legacy.IMAGE)
_take("max_pool2d_with_index", F32, adaptive=one_of(True))
_take(
    "pad3d",
    F32,
    None,
    Condition(
        "pad_value",
        "pads with a number other than 0",
        lambda f: f["mode"] != "constant" or not f["pad_value"],
    ),
)
_take(
    "matmul",
    F32,
    range(2, 7),
    Condition("y", "multiplies by a vector", lambda f: len(dims_of(f.op.operands[1])) > 1),
    Condition("y", "broadcasts one batch of matrices to another", _has_alike_batches),
)
_take(
    "softmax",
    F32,
    None,
    Condition(
        "axis",
        "is along an inner axis, for which this target subtracts the wrong maximum",
        lambda f: f["axis"] in (-1, f.rank - 1),
        shifted_softmax,
        is_cured_unseen=True,
    ),
)
_take(
    "nearest_interp bilinear_interp",
    F32,
    legacy.IMAGE,
    Condition(
        "scale",
        "has a `scale` that may not give whole sizes",
        lambda f: not is_scaled_unevenly(f.op),
        cure=SET_SHAPES,
    ),
)

_take(
    "multiclass_nms3 matrix_nms generate_proposals distribute_fpn_proposals roi_align prior_box box_coder",
    F32,
)
_take(
    "yolo_box",
    F32,
    None,
    Condition(
        "x", "has a grid that may not be square", lambda f: f.dims[-2] == f.dims[-1] > 0, cure=SET_SHAPES
    ),
)
_take(
    "deformable_conv",
    F32,
    None,
    Condition(
        "deformable_groups",
        "has other `deformable_groups` than `groups`",
        lambda f: f["groups"] == f["deformable_groups"],
    ),
)


def _store_bools_as_floats(editor: Editor) -> None:
    """Paddle Lite aborts on a weights file with a tensor of bools, such as a detector's mask of anchors."""
    for op in saved_parameters(editor.program):
        [value] = op.results
        if isinstance(value.type, DenseTensor) and value.type.dtype.kind == "bool":
            floats = value.type._replace(dtype=SimpleType("f32"))
            editor.rewiring.set_type(value, floats)
            if weight := editor.program.weights.get(op):
                data = b"".join(struct.pack(f"<{len(chunk)}f", *chunk) for chunk in weight.chunks())
                editor.program.weights[op] = HeldWeight(floats, data)
            cast = editor.insert("cast", [value], {"dtype": "bool"}, after=op)
            editor.replace_all_uses(value, cast.results[0], keep=[cast])


def _family_of(form: Form) -> str | None:
    return None if role_of(form.op) or form.dtype != F32 or not form.op.operands else "other"


_CONVENTIONS = Conventions(
    has_scalars=False,
    fills_exactly=False,
    resizes_placeholders=False,
    # Only Paddle heeds the lengths, and Paddle Lite leaves the last states unwritten.
    has_rnn=lambda op: op.plain("mode") in ("LSTM", "GRU") and not op.operands[3] and not op.results[2].uses,
)
NEIGHBOURS = Neighbours(lambda new, value: new("assign", value), _family_of)
SUPPORT = Support(
    [FORMS],
    partial(as_pdmodel, _CONVENTIONS),
    NEIGHBOURS,
    (*legacy.PREPARATIONS, _store_bools_as_floats),
    needs_weights_file=True,
)
