"""Steers Paddle 3.3 around the ops on which it fails with oneDNN on."""

from collections.abc import Iterator, Mapping

from pirls.dialects.compat.porting import obstacles
from pirls.dialects.registry import dtype_name
from pirls.dialects.releases import Release, release_of_version
from pirls.ir.operations import Operation, Value, best_type
from pirls.ir.program import Program
from pirls.ir.types import DenseTensor
from pirls.lint.rules.known_failures import check_running
from pirls.targets.refusal import Unfaithful
from pirls.targets.rewriting import Rewrite, Rewriter


def refusals(program: Program, release: Release) -> Iterator[tuple[Operation, Unfaithful]]:
    source = release_of_version(program.version)
    for op in program.walk():
        if obstacle := next(obstacles(op, source, release), None):
            yield op, Unfaithful(obstacle.reason)
        elif any(check_running(op, release)):
            yield op, Unfaithful("makes the predictor fail")


def _interpolate_in_float64(build: Rewriter, op: Operation) -> Value | None:
    """oneDNN has no float64, so Paddle falls back to its own kernel."""
    source, *sizes = op.operands
    type = best_type(source) if source else None
    if not isinstance(type, DenseTensor) or dtype_name(type.dtype) != "float32":
        return None
    signature = build.editor.table.signature(op.name)
    assert signature
    attributes = {spec.name: op.attributes[spec.name].plain() for spec in signature.attributes}
    resized = build(op.name, build("cast", source, dtype="float64"), *sizes, **attributes)
    return build("cast", resized, dtype="float32")


def _leaky_relu(build: Rewriter, op: Operation) -> Value | None:
    """With a second user, the convolution's result is fused with nothing."""
    source, slope = op.operands[0], op.attributes["negative_slope"].plain()
    if op.name.endswith("_") and source and len(source.uses) > 1:  # the others may read what it overwrites
        return None
    scaled = build("scale", source, slope, bias=0.0, bias_after_scale=True)
    return build("maximum" if slope <= 1 else "minimum", source, scaled)


WORKAROUNDS: Mapping[str, Rewrite] = {
    "pd_op.nearest_interp": _interpolate_in_float64,
    "pd_op.bilinear_interp": _interpolate_in_float64,
    "pd_op.leaky_relu": _leaky_relu,
    "pd_op.leaky_relu_": _leaky_relu,
}
