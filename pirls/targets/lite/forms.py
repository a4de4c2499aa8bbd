"""The forms that Paddle Lite's kernels get right, both those for ARM and those for x86."""

from pirls.dialects.roles import role_of
from pirls.formats.form import Form
from pirls.targets import legacy
from pirls.targets.domains import BOOL, F32, INTS, PRESENT, SET_SHAPES, Condition, between, one_of
from pirls.targets.legacy import CONVOLUTIONS, LEGACY, LOGICAL, ORDERING, TRANSPOSED_CONVOLUTIONS
from pirls.targets.lite import rewrites, windows
from pirls.targets.rewrites.dtypes import in_dtype
from pirls.targets.rewrites.interpolation import to_lone_pixels
from pirls.targets.rewrites.layers import shifted_softmax
from pirls.targets.target import Forms

_NUMBERS = f"{F32} {INTS}"
_ALL = f"{_NUMBERS} {BOOL}"
FORMS = Forms(LEGACY, last_resort=rewrites.without_kernel)
_take, _demand, _require, _mend = FORMS.take, FORMS.demand, FORMS.require, FORMS.mend


def _is_output(form: Form) -> bool:
    return {role_of(user) for user in form.op.results[0].uses} == {"output"}


_take(legacy.STRUCTURE)
_take("data feed assign share_data share_data_ shape shape64", f"{_ALL} uint8")
_take(legacy.ARRAYS, _ALL)
_take("array_to_tensor", _NUMBERS)
_take("full", f"{_ALL} float64")
_require(
    "full",
    "dtype",
    "gives an output of float64",
    lambda f: f.dtype != "float64" or not _is_output(f),
    cure="export it for float32",
)
_take("full_like full_with_tensor nonzero", _ALL)
_take("full_int_array assign_value", _NUMBERS)

# Elements

_take("abs cos erf exp floor log reciprocal rsqrt sin sqrt square tanh clip linspace tril triu", F32)
_take("elu hardsigmoid hardswish relu relu6 sigmoid silu swish thresholded_relu", F32)
_take("gelu", F32, approximate=one_of(False))
_take("leaky_relu", F32, negative_slope=between(-1e30, 1)._replace(samples=(-2.0, 0.0, 1.0)))
_take("mish", F32, **{"lambda": one_of(20)})  # type: ignore[arg-type]
_take("prelu", F32, range(2, 7), mode=one_of("all", "channel"), data_format=legacy.CHANNELS_FIRST)
_take(f"add subtract multiply divide {ORDERING} scale where arange meshgrid", _NUMBERS)
_take("maximum minimum elementwise_pow", F32)
_take("equal not_equal remainder one_hot", INTS)  # to it, infinity differs from itself
_take(f"{LOGICAL} logical_not", BOOL)
_take("cast", f"{_ALL} uint8", dtype=one_of(*_ALL.split()))


def _has_equal_shapes(form: Form) -> bool:
    return form.dims == form.second_dims and -1 not in form.dims


def _broadcasts_one_number(form: Form) -> bool:
    other = form.second_dims
    return _has_equal_shapes(form) or ({*other} <= {1} and len(other) <= max(form.rank, 1))


def _is_never_empty(form: Form) -> bool:
    [start], [end], [step] = (form[name] for name in ("start", "end", "step"))
    return None not in (start, end) or not (step and step > 0 and "int" in form.dtype)


def _is_kept_or_last(form: Form) -> bool:
    """The optimiser drops a `scale` by 1. That would rename an input, or let other neighbours meet."""
    is_last = _is_output(form) and not any(x and role_of(x.op) for x in form.op.operands)
    return is_last or (form["scale"], form["bias"]) != ((1,), 0)


def _has_a_cast(form: Form) -> bool:
    is_lacking = form.dtype == "uint8" or (form.dtype, form["dtype"]) == ("int64", "bool")
    return form["dtype"] == F32 or not is_lacking


_mend(LOGICAL, "y", "broadcasts", rewrites.on_equal_shapes, unless=_has_equal_shapes)
_mend(
    f"{ORDERING} equal not_equal elementwise_pow",
    "y",
    "broadcasts",
    rewrites.on_equal_shapes,
    unless=_broadcasts_one_number,
)
_mend("remainder", "x", "keeps its sign on ARM", rewrites.remainder)
_mend("arange", "end", "may be empty", rewrites.with_one_more, unless=_is_never_empty)
_require("scale", "scale", "changes nothing", _is_kept_or_last, rewrites.copied)
_require("cast", "dtype", "has no kernel for these two dtypes", _has_a_cast, rewrites.through_floats)

# Along axes


def _has_a_reduction(form: Form) -> bool:
    """ARM has a kernel for each single axis, and for two that are adjacent in an image."""
    axes, rank = form.reduced_axes(), form.rank
    if rank not in (2, 3, 4) or (len(axes) == rank and form.name in ("sum", "prod")):
        return True
    return len(axes) == axes[-1] - axes[0] + 1 <= (2 if rank == 4 else form.name != "prod")


_take("cumsum argmax argsort", _NUMBERS)
_take("sum max prod", _NUMBERS, range(5))
_take("mean min", F32, range(5))
_require("sum max prod mean min", "axis", "has no kernel on ARM", _has_a_reduction, rewrites.by_axis)
_take("topk", F32, largest=one_of(True))
_take("softmax", F32)
_mend(
    "softmax",
    "axis",
    "is along an inner axis, for which x86 subtracts the wrong maximum",
    shifted_softmax,
    unless=lambda f: f["axis"] in (-1, f.rank - 1),
)

# Moving elements


def _has_fixed_sections(form: Form) -> bool:
    """One section may be left to work out, but that is done only once."""
    unknown = sum(size in (None, -1) for size in form["sections"])
    return bool(form["sections"] != (None,)) and unknown <= int(form.dims[form["axis"][0]] >= 0)


_take("reshape squeeze unsqueeze flatten tile expand concat stack split split_with_num", _NUMBERS)
_take("unbind unstack slice strided_slice set_value_with_tensor", _NUMBERS)
_take("gather gather_nd index_select scatter_nd_add", _NUMBERS)
_take("transpose", _NUMBERS, legacy.RANKS)
_take("flip", "float32 int64")
_take("roll", F32)
_mend("nonzero", "condition", "leaves an empty result untyped", rewrites.typed_if_empty)
_demand("unsqueeze", legacy.FITS_SIX_DIMS._replace(rewrite=rewrites.unsqueeze))
_demand("squeeze", legacy.DROPS_KNOWN_AXES)
_demand("slice strided_slice", legacy.NOT_EMPTY)
_require("split", "sections", "has computed sizes", _has_fixed_sections, rewrites.split, SET_SHAPES)
_require(
    "strided_slice",
    "strides",
    "steps backward through int32",
    lambda f: f.dtype != "int32" or min(f["strides"]) > 0,
    in_dtype("int32", "int64"),
)
_require(
    "scatter_nd_add",
    "index",
    "has an input or indices of one dim",
    lambda f: min(f.rank, len(f.second_dims)) > 1,
)

# Layers


def _has_steady_weights(form: Form) -> bool:
    """Kernels arrange their weights once, so those must not depend on the inputs."""
    reached = [form.operand(name) for name in ("filter", "mean", "variance", "scale", "bias")]
    for each in filter(None, reached):
        if role_of(each.op) == "input" or each.op.regions:
            return False
        reached += {*each.op.operands} - {*reached}
    return True


def _has_alike_batches(form: Form) -> bool:
    x, y = form.dims, form.second_dims
    return min(len(x), len(y)) == 2 or [dim == 1 for dim in x[:-2]] == [dim == 1 for dim in y[:-2]]


_STEADY = Condition("filter", "has weights that depend on the inputs", _has_steady_weights)
_take(f"embedding layer_norm batch_norm batch_norm_ {CONVOLUTIONS} {TRANSPOSED_CONVOLUTIONS} rnn rnn_", F32)
_take("group_norm instance_norm", F32, legacy.IMAGE)
_mend("instance_norm group_norm", "x", "loses a small variance beside a large mean", rewrites.centred)
_take("pool2d", F32)
_take("max_pool2d_with_index", F32, adaptive=one_of(True), global_pooling=one_of(False))
_take("matmul", F32, range(2, 7))
_require("matmul", "y", "broadcasts one batch of matrices to another", _has_alike_batches)
_demand("batch_norm batch_norm_", _STEADY._replace(argument="scale", rewrite=rewrites.batch_norm))
_demand(TRANSPOSED_CONVOLUTIONS, _STEADY._replace(rewrite=windows.as_convolution))
_require(
    CONVOLUTIONS,
    "padding_algorithm",
    "pads by amounts that follow from the size",
    lambda f: f["padding_algorithm"] != "SAME",
    windows.with_explicit_padding,
    SET_SHAPES,
)
_demand(CONVOLUTIONS, _STEADY._replace(rewrite=windows.as_product))
_require(
    CONVOLUTIONS,
    "filter",
    "has a computed 1x1 filter, which ARM cannot optimise",
    windows.can_be_searched,
    windows.as_product,
)
_require(CONVOLUTIONS, "paddings", "pads unevenly by channel", windows.suits_arm, windows.padded_first)
_require(
    CONVOLUTIONS, "input", "is built for its first size on x86", windows.suits_x86, windows.padded_unevenly
)
_require(
    "pool2d",
    "adaptive",
    "is adaptive, which ARM overlooks if both strides are the same",
    windows.is_seen_as_adaptive,
    windows.with_unequal_strides,
)
_require(
    "pool2d",
    "paddings",
    "has windows at the edge that ARM gets wrong",
    windows.pools_alike,
    windows.pooled_inside,
)

# Images and boxes

_take("pad pad3d pixel_shuffle unfold grid_sample", F32)
_take("nearest_interp bilinear_interp", F32, legacy.IMAGE)
_take("multiclass_nms3 matrix_nms generate_proposals distribute_fpn_proposals roi_align", F32)
_demand("distribute_fpn_proposals", rois_num=PRESENT)
_mend("generate_proposals", "min_size", "does not clear the box that stands for none", windows.proposals)
_take("prior_box box_coder yolo_box deformable_conv", F32)
_require(
    "pad3d",
    "pad_value",
    "pads with a number other than 0",
    lambda f: f["mode"] != "constant" or not f["pad_value"],
)
_require(
    "grid_sample",
    "grid",
    "may differ from the input in size, which ARM overlooks",
    lambda f: f.dims[2:] == f.result_dims[2:] and -1 not in f.dims[2:],
    windows.grid_sample,
)
_demand("nearest_interp bilinear_interp", legacy.SCALES_EVENLY)
_require(
    "prior_box",
    "min_sizes",
    "has sizes that are not whole",
    lambda f: not any(size % 1 for size in f["min_sizes"] + f["max_sizes"]),
    windows.prior_box,
)
_require(
    "yolo_box",
    "x",
    "has a grid that may not be square",
    lambda f: f.dims[-2] == f.dims[-1] > 0,
    cure=SET_SHAPES,
)
_mend(
    "bilinear_interp",
    "",
    "may resize to one pixel, for which ARM picks another",
    to_lone_pixels,
    unless=lambda f: not f.lone_sides(),
)
_demand("deformable_conv", _STEADY)
_require(
    "deformable_conv",
    "groups",
    "has groups, takes several images at once, or has no mask",
    lambda f: f["groups"] == f["deformable_groups"] == f["im2col_step"] == 1 and f.operand("mask"),
    windows.deformed_by_group,
    SET_SHAPES,
)
