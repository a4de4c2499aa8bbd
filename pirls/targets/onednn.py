"""Steers Paddle 3.3 around the ops on which it fails, or gives other results, with oneDNN on."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from pirls.analysis.numbering import Numbering
from pirls.analysis.values import Values
from pirls.dialects.compat.porting import obstacles
from pirls.dialects.effects import PICKING_OPS, RESHAPING_OPS, SHARING_OPS, VECTOR_OPS
from pirls.dialects.op_table import OpTable, op_table
from pirls.dialects.registry import dtype_name
from pirls.dialects.releases import Release, release_of_version
from pirls.ir.editing import position_of
from pirls.ir.operations import Operation, Value
from pirls.ir.program import Program
from pirls.ir.types import DenseTensor
from pirls.lint.rules.known_failures import check_running
from pirls.targets.forms import Flaws, Form
from pirls.targets.refusal import Unfaithful
from pirls.targets.rewriting import Rewrite, Rewriter, dims_of

_CONVOLUTIONS = ("pd_op.conv2d", "pd_op.depthwise_conv2d", "pd_op.conv2d_transpose", "pd_op.conv3d")


class _NeedsCopy(Unfaithful):
    def __init__(self, cause: str, operands: Sequence[int] = (0,)) -> None:
        super().__init__(cause)
        self.operands = operands


def refusals(program: Program, release: Release) -> Iterator[tuple[Operation, Unfaithful]]:
    source, values, table = release_of_version(program.version), Values(), op_table(release)
    shared = _with_several_readers(program, table)
    for op in program.walk():
        if obstacle := next(obstacles(op, source, release), None):
            yield op, Unfaithful(obstacle.reason)
        elif any(check_running(op, release)):
            yield op, Unfaithful("makes the predictor fail")
        elif any(map(_is_float32, op.operands[:1])) and (flaw := _FLAWS.of(op, values)) is not None:
            yield op, Unfaithful(f"can fail or give other results {flaw}".rstrip())
        elif op.operands and op.operands[0] in shared and _may_overwrite(op, table):
            yield op, _NeedsCopy("can overwrite an operand that other ops still read")
        elif misread := _misread_operands(op, table):
            yield (
                op,
                _NeedsCopy("can misread the layout of what a convolution or a transposition gives", misread),
            )
        elif _adds_dims_to_a_transposition(op):
            yield op, _NeedsCopy("is fused into the transposition before it, and later ops miss its new dims")


def _with_several_readers(program: Program, table: OpTable) -> set[Value | None]:
    """Once the predictor has merged those that are computed alike."""
    numbers = Numbering(program.walk(), table).of
    readers = Counter(numbers.get(value) for op in program.walk() for value in {*op.operands})
    return {value for value, number in numbers.items() if readers[number] > 1}


def _runs_in_onednn(op: Operation, table: OpTable) -> bool:
    first = next(iter(op.operands), None)
    while first and first.op.name == "builtin.combine":
        first = first.op.operands[0]
    return _is_float32(first) and table.signature(op.name.replace("pd_op.", "onednn_op.")) is not None


def _may_overwrite(op: Operation, table: OpTable) -> bool:
    """Each other reader of oneDNN's result gets a view of its own, and so looks like the last one."""
    value = op.operands[0] if op.operands and op.results else None
    if not (value and table.signature(f"{op.name}_")) or op.name in SHARING_OPS:
        return False
    picked = value.op.operands[0] if value.op.name in PICKING_OPS else None
    is_alike = value.type is op.results[0].type and can_copy(value) and op.name != "pd_op.assign"
    if not (is_alike and _runs_in_onednn((picked or value).op, table)):
        return False
    return any(
        not _runs_in_onednn(user, table) for user in value.uses if position_of(user) >= position_of(op)
    )


def _misread_operands(op: Operation, table: OpTable) -> list[int]:
    """Of a product, or of an op that hands values across a region's edge. Both take them for plain rows."""
    if op.name not in ("pd_op.matmul", "pd_op.while", "cf.yield"):
        return []
    is_dense = op.name == "pd_op.matmul" and len(dims_of(op.operands[1])) == 2
    if (
        is_dense
        and (x := op.operands[0])
        and x.op.name == "pd_op.reshape"
        and _is_transposed(x.op.operands[0])
    ):
        return [0]
    return [at for at, each in enumerate(op.operands) if each and _is_convolved(each, table)]


def _is_transposed(value: Value | None) -> bool:
    return bool(value and value.op.name == "pd_op.transpose" and _is_float32(value))


def _is_convolved(value: Value, table: OpTable) -> bool:
    """And so may still be in the layout that oneDNN chose for the convolution."""
    reached = [value.op] if _is_float32(value) else []
    for op in reached:
        if op.name in _CONVOLUTIONS:
            return True
        keeps_layout = op.name not in (*RESHAPING_OPS, "pd_op.matmul") and _runs_in_onednn(op, table)
        if keeps_layout or op.name in VECTOR_OPS:
            reached += {x.op for x in op.operands if x} - {*reached}
    return False


def _adds_dims_to_a_transposition(op: Operation) -> bool:
    x = op.operands[0] if op.name == "pd_op.reshape" else None
    return _is_transposed(x) and len(dims_of(op.results[0])) > len(dims_of(x))


def can_copy(value: Value) -> bool:
    """With `maximum` of it and itself, which Paddle neither drops nor computes in place."""
    return isinstance(value.type, DenseTensor) and value.type.dtype.kind in ("f32", "f64", "i32", "i64")


def _on_copies(indices: Sequence[int], build: Rewriter, op: Operation) -> Sequence[Value]:
    for index in indices:
        build.editor.set_operand(op, index, build("maximum", op.operands[index], op.operands[index]))
    return op.results


def _is_float32(value: Value | None) -> bool:
    return bool(value and isinstance(value.type, DenseTensor) and dtype_name(value.type.dtype) == "float32")


def _may_start_outside(form: Form) -> bool:
    starts = zip(form.contents(1), form["axes"], strict=False)
    return not form["decrease_axis"] and any(
        at is None or -at > max(form.dims[axis], 0) for at, axis in starts
    )


def _looks_like_a_bias(form: Form) -> bool:
    x, y = form.op.operands
    return bool(x and "conv" in x.op.name and len(dims_of(y)) == 1)


def _widens_a_product(form: Form) -> bool:
    products = (x for x in form.op.operands if x and x.op.name == "pd_op.matmul")
    return any(
        len(dims) < len(form.result_dims)
        or any(own == 1 != dim for own, dim in zip(dims, form.result_dims, strict=True))
        for dims in map(dims_of, products)
    )


_FLAWS = Flaws()
_FLAWS.add("add", "when it broadcasts a matrix product", _widens_a_product)
_FLAWS.add("pad log_softmax", "")
_FLAWS.add("add", "after a convolution, since a vector is taken for its bias", _looks_like_a_bias)
_FLAWS.add("batch_norm layer_norm", "without a scale or a bias", lambda f: None in f.op.operands)
_FLAWS.add("flatten slice", "on a tensor without dims", lambda f: not (f.dims and f.result_dims))
_FLAWS.add("layer_norm", "over several axes", Form.normalises_several_axes)
_FLAWS.add("mish", "with a threshold other than 20", lambda f: f["lambda"] != 20)
_FLAWS.add("pool2d", "as an adaptive maximum", lambda f: f["adaptive"] and f["pooling_type"] == "max")
_FLAWS.add(
    "pool2d", "as an average with `ceil_mode`", lambda f: f["ceil_mode"] and f["pooling_type"] == "avg"
)
_FLAWS.add("pool2d", "as an average that counts uneven padding", Form.counts_uneven_padding)
_FLAWS.add(
    "pool2d", "with `ceil_mode` and unequal padding", lambda f: f["ceil_mode"] and len({*f["paddings"]}) > 1
)
_FLAWS.add("pad3d pool2d prelu", "with the channels last", lambda f: f["data_format"] in ("NHWC", "NDHWC"))
_FLAWS.add("slice", "with a start that may lie before the tensor", _may_start_outside)
_FLAWS.add("slice", "with a range that is empty", Form.takes_nothing)
_FLAWS.add("slice", "at an index that may be -1", Form.may_take_the_last)
_FLAWS.add("softplus", "with a threshold other than 20", lambda f: f["threshold"] != 20)
_FLAWS.add("split", "with computed sections that may hold -1", Form.may_infer_a_section)
_FLAWS.add("split", "with sections after a -1", lambda f: -1 in f.contents(1)[:-1])


def _in_float64(build: Rewriter, op: Operation) -> Value | None:
    """oneDNN has no float64, so Paddle falls back to its own kernel."""
    signature = build.editor.table.signature(op.name)
    if not (signature and _is_float32(op.results[0])) or any(result.uses for result in op.results[1:]):
        return None
    count = 1 if op.name.endswith("_interp") else len(op.operands)  # a scale stays float32
    operands = [
        build("cast", x, dtype="float64") if index < count and _is_float32(x) and not port.constant else x
        for index, (port, x) in enumerate(zip(signature.operands, op.operands, strict=True))
    ]
    attributes = {spec.name: op.plain(spec.name) for spec in signature.attributes}
    return build("cast", build(op.name, *operands, **attributes), dtype="float32")


def _leaky_relu(build: Rewriter, op: Operation) -> Value | None:
    """With a second user, the convolution's result is fused with nothing."""
    source, slope = op.operands[0], op.plain("negative_slope")
    if op.name.endswith("_") and source and len(source.uses) > 1:  # the others may read what it overwrites
        return None
    scaled = build("scale", source, slope, bias=0.0, bias_after_scale=True)
    return build("maximum" if slope <= 1 else "minimum", source, scaled)


_IN_FLOAT64 = (
    "add batch_norm batch_norm_ bilinear_interp flatten layer_norm log_softmax mish nearest_interp pad "
    "pad3d pool2d prelu slice softplus"
)
_WORKAROUNDS: Mapping[str, Rewrite] = {
    **{f"pd_op.{name}": _in_float64 for name in _IN_FLOAT64.split()},
    "pd_op.leaky_relu": _leaky_relu,
    "pd_op.leaky_relu_": _leaky_relu,
}


def workaround(op: Operation, refusal: Unfaithful) -> Rewrite | None:
    return (
        partial(_on_copies, refusal.operands)
        if isinstance(refusal, _NeedsCopy)
        else _WORKAROUNDS.get(op.name)
    )
