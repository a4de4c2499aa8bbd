"""ONNX, as ONNX Runtime computes it. All ops may meet.

An op's forms start from those of `legacy.py`, since the shared rewrites lead from the others to those.
"""

from collections.abc import Collection
from functools import cache, partial

from pirls.dialects.roles import PARAMETER
from pirls.formats.form import Form
from pirls.formats.onnx.writing import as_onnx
from pirls.formats.written import Unfaithful
from pirls.targets import legacy
from pirls.targets.domains import (
    ANY,
    BOOL,
    COUNT,
    F32,
    FLAG,
    FLOATS,
    INTS,
    KNOWN,
    NUMBER,
    PRESENT,
    SET_SHAPES,
    SIZE,
    Condition,
    between,
    one_of,
    or_computed,
)
from pirls.targets.known import OPSETS
from pirls.targets.legacy import ARITHMETIC, BITWISE, LEGACY, LOGICAL, NOT_SCALAR, ORDERING, RANKS
from pirls.targets.target import CUT, Fault, Forms, Support, Takes

_NUMBERS = f"{FLOATS} {INTS}"
_ALL = f"{_NUMBERS} {BOOL}"
_STORED = f"{_ALL} uint8 int8 float16"


class _Opset(Forms):
    def __init__(self, opset: int) -> None:
        super().__init__(LEGACY)
        self.opset = opset

    def afresh(self, names: str) -> str:
        """Starts ops from nothing, since the legacy format lacks them or holds fewer of their forms."""
        self.taken |= dict.fromkeys(names.split(), Takes())
        return names

    def fault(self, form: Form, cured: Collection[Condition] = ()) -> Fault | None:
        if not (fault := super().fault(form, cured)):
            return None
        later = (each for each in OPSETS if each > self.opset and not Forms.fault(_forms(each), form, cured))
        if lowest := next(later, None):
            refusal = Unfaithful(
                f"has no such form in opset {self.opset}",
                fault.refusal.argument,
                f"use `--opset {lowest}` or later",
            )
            refusal.keeps_model = True
            return fault._replace(refusal=refusal)
        return fault


@cache
def _forms(opset: int) -> _Opset:
    forms = _Opset(opset)
    for declare in (_declare_elements, _declare_moving, _declare_layers, _declare_boxes):
        declare(forms)
    return forms


def _declare_elements(forms: _Opset) -> None:
    take, afresh, opset = forms.take, forms.afresh, forms.opset
    take(legacy.STRUCTURE)
    take("data feed assign", _STORED)
    take("share_data share_data_ shape shape64", f"{_ALL} uint8")
    take("full full_like full_with_tensor", _ALL)
    forms.demand("full_like full_with_tensor", value=PRESENT)
    take("full_int_array assign_value", f"{_NUMBERS} {BOOL}")
    take("cast", _STORED, dtype=one_of(*_STORED.split()))
    take("arange", _NUMBERS)
    take("one_hot", INTS, num_classes=or_computed(SIZE))
    take("ceil exp expm1 floor log log1p reciprocal relu rsqrt sigmoid sin sqrt tanh pow mean", FLOATS)
    take("acos acosh asin asinh atan atanh cos cosh erf sinh tan softsign", F32)
    take("elu selu hardsigmoid hardswish leaky_relu relu6 silu swish", F32)
    take("gelu", F32, approximate=one_of(False))
    take("softplus", F32, beta=one_of(1), threshold=one_of(20))
    take("prelu", F32, NOT_SCALAR)
    take(afresh("isnan isinf"), FLOATS, RANKS)
    take(afresh("sign"), _NUMBERS, RANKS)
    take(afresh("round"), F32, RANKS, decimals=one_of(0)._replace(may_be_absent=True))
    forms.require(
        "round",
        "",
        "rounds a half away from 0, as before Paddle 3.2",
        lambda f: f.release.version >= 2,
    )
    take(afresh("scale"), FLOATS, RANKS, scale=or_computed(NUMBER), bias=NUMBER, bias_after_scale=FLAG)
    take("clip", F32)
    take(f"abs {ARITHMETIC} {ORDERING} equal not_equal divide remainder where", _NUMBERS)
    if opset >= 14:
        take("add", f"{_NUMBERS} uint8")
    take("elementwise_pow", _NUMBERS if opset >= 12 else FLOATS)
    take(f"{LOGICAL} logical_not", BOOL)
    if opset >= 18:
        take(f"{BITWISE} bitwise_not", f"{INTS} uint8")
    take("sum max min cumsum argmax argmin topk", _NUMBERS)
    take("prod", f"{F32} {INTS}")
    take("argsort", _NUMBERS, stable=FLAG)
    take("softmax log_softmax", FLOATS)
    with_replacement = Condition(
        "replacement",
        "draws several without replacement",
        lambda f: f["replacement"] or f["num_samples"] == (1,),
    )
    take(afresh("multinomial"), F32, [1, 2], num_samples=SIZE, replacement=FLAG)
    forms.demand("multinomial", with_replacement)


def _declare_moving(forms: _Opset) -> None:
    take, afresh, opset = forms.take, forms.afresh, forms.opset
    take("reshape flatten squeeze unsqueeze transpose concat stack slice gather", f"{_ALL} uint8")
    take("expand tile flip split split_with_num unbind unstack strided_slice gather_nd index_select", _ALL)
    take("take_along_axis", _NUMBERS)
    take("set_value_with_tensor", _ALL, none_axes=one_of()._replace(words="empty"))
    take("roll", _ALL, shifts=PRESENT)
    take("meshgrid", _NUMBERS)
    take("nonzero", f"{F32} {INTS} {BOOL}")
    take("scatter", _NUMBERS, overwrite=FLAG if opset >= 16 else one_of(True))
    take("pad", _NUMBERS, pad_value=or_computed(NUMBER))
    take("pad3d", _NUMBERS, paddings=or_computed(COUNT), mode=one_of("constant", "reflect", "replicate"))
    take("pixel_shuffle", F32)
    forms.demand("squeeze", legacy.DROPS_KNOWN_AXES)
    if opset >= 14:
        take("tril triu", f"{FLOATS} int64", range(2, 7))
        take(legacy.ARRAYS)
        take(afresh("slice_array_dense"), starts=KNOWN)
    if opset >= 16:
        take("scatter_nd_add", _NUMBERS)


def _knows_its_padding(form: Form) -> bool:
    return form["padding_algorithm"] != "SAME" or -1 not in form.second_dims


def _pools_evenly(form: Form) -> bool:
    sides = zip(form.dims[2:], form.result_dims[2:], strict=True)
    is_even = {*form.result_dims[2:]} == {1} or all(old > 0 and not old % new for old, new in sides)
    return is_even or not (form["adaptive"] and form["pooling_type"] == "avg")


def _counts_as_paddle_does(form: Form) -> bool:
    """Where an average counts its padding, Paddle does not count what overhangs that."""
    if form["pooling_type"] != "avg" or form["exclusive"] or form["adaptive"] or form["global_pooling"]:
        return True
    sides = zip(form.dims[2:], form["kernel_size"], strict=True)
    return not (
        form["ceil_mode"] or form.counts_uneven_padding() or any(0 < side < width for side, width in sides)
    )


def _enlarges_by_a_whole_factor(form: Form) -> bool:
    if form.operand("scale_tensor"):  # which is written as gathers
        return True
    sides = [*zip(form.dims[2:], form.result_dims[2:], strict=True)]
    is_whole = all(min(old, new) > 0 and new / old in (1, 2, 4, 8, 16, 32) for old, new in sides)
    return form.has_whole_scale() if form["scale"] else is_whole


def _keeps_several_pixels(form: Form) -> bool:
    return min(form.result_dims[2:]) > 1 or min(form["scale"], default=0) >= 2


def _has_stored_scale(form: Form) -> bool:
    scale = form.operand("scale")
    return bool(scale and scale.op.name == PARAMETER)


def _declare_layers(forms: _Opset) -> None:
    take, afresh, opset = forms.take, forms.afresh, forms.opset
    take("matmul", _NUMBERS)
    take("embedding", FLOATS)
    take("batch_norm batch_norm_ layer_norm group_norm rnn rnn_", F32)
    take("instance_norm", F32)
    forms.require(
        "instance_norm", "x", "has a dynamic number of channels", lambda f: f.dims[1] > 0, cure=SET_SHAPES
    )
    plain, transposed = f"{legacy.CONVOLUTIONS} conv3d", f"{legacy.TRANSPOSED_CONVOLUTIONS} conv3d_transpose"
    take(f"{plain} {transposed}", F32)
    forms.require(
        plain, "filter", "pads for a filter whose shape is dynamic", _knows_its_padding, cure=SET_SHAPES
    )
    forms.demand(transposed, legacy.HAS_STATIC_FILTER, padding_algorithm=one_of("EXPLICIT", "VALID"))
    take(legacy.POOLS, F32)
    forms.require("pool2d pool3d", "adaptive", "averages over windows that may differ in size", _pools_evenly)
    forms.require(
        "pool2d pool3d", "exclusive", "counts other padding into its averages", _counts_as_paddle_does
    )
    take("linear_interp bilinear_interp trilinear_interp", F32)
    take("bicubic_interp", F32)
    forms.require(
        "bicubic_interp",
        "",
        "may resize to one pixel, for which this target picks another",
        _keeps_several_pixels,
    )
    take("nearest_interp", F32, align_corners=one_of(False))
    forms.require(
        "nearest_interp",
        "scale",
        "picks other pixels there, unless it enlarges by a whole factor",
        _enlarges_by_a_whole_factor,
    )
    forms.demand("nearest_interp bilinear_interp", scale_tensor=ANY)
    if opset >= 16:
        take("grid_sample", F32, mode=one_of("bilinear", "nearest"))
        take("deformable_conv", F32)
        forms.demand("deformable_conv", legacy.HAS_STATIC_FILTER)
    take(
        afresh("quantize_linear dequantize_linear"),
        F32,
        NOT_SCALAR,
        scale=PRESENT,
        quant_axis=one_of(-1, 0, 1) if opset >= 13 else one_of(-1),
        bit_length=one_of(8),
        qmin=one_of(-128),
        qmax=one_of(127),
        round_type=one_of(0),
        is_test=one_of(True),
        only_observer=FLAG,
        in_accum=ANY,
        in_state=ANY,
    )
    forms.require(
        "quantize_linear dequantize_linear", "scale", "has a `scale` that is no parameter", _has_stored_scale
    )
    forms.demand("dequantize_linear", is_test=FLAG)


def _declare_boxes(forms: _Opset) -> None:
    take = forms.take
    overlap = between(0.001, 1, 0.3)  # at 0, it would matter whether boxes that touch overlap
    has_corners = Condition(
        "bboxes", "works on rotated boxes, for which ONNX has no op", lambda f: f.dims[-1] == 4, cure=CUT
    )
    take("multiclass_nms3", F32, nms_threshold=overlap, nms_eta=one_of(1))
    take("matrix_nms", F32)
    forms.demand("multiclass_nms3 matrix_nms", has_corners)
    take("generate_proposals", F32, nms_thresh=overlap, eta=one_of(1))
    take("nms distribute_fpn_proposals prior_box box_coder", F32)
    take("roi_align", F32, aligned=FLAG if forms.opset >= 16 else one_of(False))


@cache
def support(opset: int) -> Support:
    return Support([_forms(opset)], partial(as_onnx, opset), None, legacy.PREPARATIONS)
