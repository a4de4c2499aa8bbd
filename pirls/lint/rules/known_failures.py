"""Sound programs on which a Paddle release is known to fail."""

import math
from collections.abc import Iterable, Iterator

from pirls.analysis.facts import Facts
from pirls.base.caches import content_cache
from pirls.base.wording import shortened
from pirls.dialects.compat.loading import NO_KERNEL
from pirls.dialects.op_table import OpTable
from pirls.dialects.registry import dialect_of
from pirls.dialects.releases import Release
from pirls.dialects.roles import role_of
from pirls.ir.attributes import Attribute
from pirls.ir.operations import Operation
from pirls.ir.problems import Part, Problem
from pirls.ir.types import DenseTensor
from pirls.lint.examples import checked_for
from pirls.lint.rule import FactProblem, Rule

KNOWN_FAILURE = Rule(
    "known-failure",
    "warning",
    "The program is sound, but Paddle is known to fail on it. The release is the one that `--paddle` names, "
    "or else the program's own. The message gives the workaround. Failures to load are reported for JSON, "
    "and for text with `--paddle`. A constant without data is an error in JSON, and in text with a header. "
    "A log of several programs gets none.",
    failing=checked_for("3.3", "leaky_relu", "negative_slope:nan"),
    passing=checked_for("3.3", "leaky_relu", "negative_slope:0.5"),
)

_WITH_ONEDNN = "with oneDNN on"
_FAIL_ON_ONEDNN = {"3.3": ("pd_op.bilinear_interp", "pd_op.nearest_interp")}
_CRASH_AFTER_CONVOLUTION = ("pd_op.leaky_relu", "pd_op.leaky_relu_")
# A bias, a batch norm and a shortcut may stand between, since the predictor folds them into the convolution.
_FOLDED = ("pd_op.add", "pd_op.add_", "pd_op.batch_norm", "pd_op.batch_norm_")
_MOST_FOLDED = 3
_QUANTIZING = ("pd_op.quantize_linear", "pd_op.dequantize_linear")
_ONEDNN_MESSAGE = (
    "ConvertPirAttribute2RuntimeAttribute not support [pir::ArrayAttribute<pir::DoubleAttribute>]"
)
_ONEDNN_CURE = "run `pirls convert --target onednn MODEL -o NEW.json`, or call `config.disable_onednn()`"
# Paddle saves these dialects by name, and loads only those that have a number.
_UNLOADABLE = {
    "onednn_op": "deploy the model as exported, or save the optimized one with oneDNN off",
    "dist_op": "export the model without sharding it",
    "cinn_op": "save the program before CINN's passes run",
    "py_op": "export the model without Python ops",
    "custom_engine": "deploy the model as exported",
}


def check_running(op: Operation, release: Release) -> list[Problem]:
    if op.name in _FAIL_ON_ONEDNN.get(release.name, ()) and not _gives_float64(op):
        message = (
            f'{_WITH_ONEDNN}, Paddle {release.name} fails on `{op.name}` with "{_ONEDNN_MESSAGE}"; '
            f"{_ONEDNN_CURE}, or use Paddle 3.2"
        )
    elif op.name in _CRASH_AFTER_CONVOLUTION and release.name == "3.3" and _may_fuse_with_convolution(op):
        message = (
            f"{_WITH_ONEDNN}, Paddle {release.name}'s predictor crashes on a `leaky_relu` that follows a "
            f"convolution; {_ONEDNN_CURE}"
        )
    elif fails_when_folded(op):
        message = (
            f"Paddle {release.name}'s predictor fails on a `{op.name}` of a parameter with "
            '"Tensor holds no memory"; export the model without quantizing it'
        )
    else:
        return []
    return [KNOWN_FAILURE.at(op, message)]


def is_about_onednn(problem: Problem) -> bool:
    return problem.rule == KNOWN_FAILURE.name and problem.message.startswith(_WITH_ONEDNN)


def fails_when_folded(op: Operation) -> bool:
    """Whether constant folding fails on a quantizing op, for want of results that only training fills."""
    if op.name not in _QUANTIZING or not (op.results and op.results[0].uses and op.plain("is_test")):
        return False
    is_paired = op.name == _QUANTIZING[0] and any(user.name == _QUANTIZING[1] for user in op.results[0].uses)
    is_stored = all(value and role_of(value.op) == "parameter" for value in op.operands)
    return is_stored and not is_paired and any(result.type for result in op.results[1:])


def _gives_float64(op: Operation) -> bool:
    """Whether a result is float64, for which oneDNN has no kernels and is passed over."""
    return any(isinstance(value.type, DenseTensor) and value.type.dtype.kind == "f64" for value in op.results)


def _may_fuse_with_convolution(op: Operation) -> bool:
    """Whether the op reads a convolution, or what the predictor may fold into one."""
    source = op.operands[0] if op.operands else None
    if source is None or not isinstance(source.type, DenseTensor) or len(source.type.dims) != 4:
        return False
    if source.op.name == "pd_op.conv2d":
        return True
    ops = [source.op]
    for _ in range(_MOST_FOLDED):
        ops = [value.op for each in ops if each.name in _FOLDED for value in each.operands[:2] if value]
        if any("conv2d" in each.name for each in ops):
            return True
    return False


def fusions_affected_by(touched: Iterable[Operation]) -> list[Operation]:
    """The activations whose way back to a convolution may pass through these ops."""
    found: list[Operation] = []
    ops = dict.fromkeys(op for op in touched if op.name in _FOLDED)
    for _ in range(_MOST_FOLDED):
        users = [user for op in ops for value in op.results for user in value.uses]
        found += (user for user in users if user.name in _CRASH_AFTER_CONVOLUTION)
        ops = dict.fromkeys(user for user in users if user.name in _FOLDED)
    return found


def check_loading(facts: Facts, release: Release, table: OpTable) -> Iterator[FactProblem]:
    dialect = dialect_of(facts.name)
    if dialect and dialect.name in _UNLOADABLE:
        message = f"Unknown id {dialect.name} for decompress dialect"
        yield KNOWN_FAILURE.problem(
            _cannot_load(release, f"`{dialect.name}` ops", message, _UNLOADABLE[dialect.name])
        )
    elif dialect and dialect.name == "custom_op" and not table.signature(facts.name):
        yield KNOWN_FAILURE.problem(
            f'without the library of `{shortened(facts.name)}`, Paddle fails with "{NO_KERNEL}"; '
            "load it before the model, and declare the op to end this warning",
        )
    faults = {fault: name for name, held in facts.attributes.items() if (fault := _unreadable(held, release))}
    for fault, name in faults.items():
        yield KNOWN_FAILURE.problem(fault, Part("attribute", name))


@content_cache(1 << 14)
def _unreadable(attribute: Attribute, release: Release) -> str | None:
    kind, value = attribute.kind, attribute.value
    if kind == "array":
        return next(filter(None, (_unreadable(element, release) for element in value)), None)
    if kind in ("f32", "f64") and math.isnan(value):
        cure = "use another number, or compute the NaN as 0 / 0"
        return _cannot_load(release, "a NaN attribute", "key 'D' not found", cure)
    if (kind, value) == ("dtype", "float8_e5m2"):
        cure = "use another dtype, such as float8_e4m3fn"
        return _cannot_load(release, f"the dtype {value}", f"Invalid enum data type `{value}`", cure)
    if (kind, release.name) == ("layout", "3.0"):
        return _cannot_load(release, "a layout attribute", "Unknown Attr a_layout", "use Paddle 3.1 or later")
    return None


def _cannot_load(release: Release, what: str, message: str, cure: str) -> str:
    return f'Paddle {release.name} cannot load {what}, and fails with "{message}"; {cure}'
