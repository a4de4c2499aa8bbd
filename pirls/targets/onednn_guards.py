"""What oneDNN takes, in Paddle 2.6 and 3.3 alike."""

from pirls.dialects.effects import SHARING_OPS
from pirls.dialects.op_table import op_table
from pirls.dialects.releases import NEWEST
from pirls.ir.operations import Value
from pirls.targets import legacy
from pirls.targets.domains import ANY, F32, PRESENT, Condition, one_of
from pirls.targets.form import Form
from pirls.targets.rewrites.dtypes import in_dtype
from pirls.targets.rewriting import Rewriter
from pirls.targets.target import Forms, Neighbours

IN_FLOAT64 = in_dtype("float32", "float64")  # oneDNN has no such kernels, so Paddle uses its own
_TABLE = op_table(NEWEST)


def runs_in_onednn(form: Form) -> bool:
    return form.dtype == F32 and _TABLE.signature(f"onednn_op.{form.name}") is not None


def _starts_inside(form: Form) -> bool:
    starts = zip(form["starts"], form["axes"], strict=False)
    return bool(form["decrease_axis"]) or all(
        at is not None and -at <= max(form.dims[axis], 0) for at, axis in starts
    )


FORMS = Forms(legacy.LEGACY, runs_in_onednn, IN_FLOAT64)
_take = FORMS.take
_take(
    "abs elu exp gelu hardswish leaky_relu relu relu6 sigmoid sqrt swish tanh cast full shape scale clip", F32
)
_take("add subtract multiply divide add_n sum mean max min softmax matmul", F32)
_take("reshape squeeze transpose expand concat stack split split_with_num", F32)
_take(
    "flatten slice",
    F32,
    legacy.NOT_SCALAR,
    Condition("", "gives a tensor without dims", lambda f: f.result_dims),
)
_take("mish", F32, **{"lambda": one_of(20)})  # type: ignore[arg-type]
_take("softplus", F32, threshold=one_of(20))
_take("prelu", F32, data_format=legacy.CHANNELS_FIRST)
_take("conv2d depthwise_conv2d conv3d conv2d_transpose batch_norm batch_norm_ pad3d prior_box", F32)
_take("nearest_interp bilinear_interp", F32)
_take(
    "layer_norm",
    F32,
    None,
    Condition("begin_norm_axis", "spans several axes", lambda f: not f.normalises_several_axes()),
)
_take(
    "pool2d",
    F32,
    None,
    Condition(
        "ceil_mode",
        "is an average with `ceil_mode`",
        lambda f: not f["ceil_mode"] or f["pooling_type"] == "max",
    ),
    Condition(
        "ceil_mode",
        "has `ceil_mode` and unequal padding",
        lambda f: not f["ceil_mode"] or len({*f["paddings"]}) == 1,
    ),
    Condition(
        "exclusive", "counts uneven padding into its averages", lambda f: not f.counts_uneven_padding()
    ),
)
FORMS.demand(
    "slice",
    Condition("starts", "has a start that may lie before the tensor", _starts_inside),
    Condition("ends", "has a range that is empty", lambda f: not f.takes_nothing()),
    Condition("starts", "takes an index that may be -1", lambda f: not f.may_take_the_last()),
)
FORMS.demand(
    "split",
    Condition("sections", "has computed sections that may hold -1", lambda f: not f.may_infer_a_section()),
    Condition("sections", "has sections after a -1", lambda f: -1 not in f["sections"][:-1]),
)
FORMS.demand("scale clip", scale=PRESENT, min=PRESENT, max=PRESENT)
FORMS.demand("cast", dtype=ANY)


def copied(new: Rewriter, value: Value) -> Value:
    """With `maximum` of it and itself, which Paddle neither drops, nor fuses, nor computes in place."""
    return new("maximum", value, value)


def _family_of(form: Form) -> str | None:
    if form.name in ("while", "cf.yield"):
        return "region"
    return "other" if runs_in_onednn(form) and form.name not in ("full", "shape") else None


def _may_be_overwritten(giver: Form, value: Value, user: Form) -> bool:
    """Each reader of oneDNN's result gets a view of its own, and so looks like the last one."""
    has_in_place_form = _TABLE.signature(f"{user.op.name}_") and user.op.name not in SHARING_OPS
    return bool(has_in_place_form and len(value.uses) > 1 and runs_in_onednn(giver) and giver.name != "cast")


NEIGHBOURS = Neighbours(copied, _family_of, {"region": ["region"]}, [_may_be_overwritten])
