"""What one Paddle release does with an op that another wrote. Measured on 3.0.0, 3.1.1, 3.2.2 and 3.3.1."""

from functools import cache
from typing import NamedTuple

from pirls.base.wording import counted
from pirls.dialects import catalog
from pirls.dialects.releases import Release
from pirls.dialects.roles import is_gradient
from pirls.dialects.signatures import AttributeSpec, Signature
from pirls.ir.operations import Operation
from pirls.ir.problems import NAME, Part

# An op that Paddle does not know loads, and fails with this when it is about to run.
NO_KERNEL = "op [] kernel output args (0) defs should equal op outputs"

# The ops that Paddle upgrades as it loads an older file, by the format version that changed them.
# Their in-place and gradient forms stay as they are.
_UPGRADED = {
    2: "expand_as kthvalue lp_pool2d pool2d pool3d",
    3: "repeat_interleave repeat_interleave_with_tensor_index",
    4: "add_group_norm_silu bicubic_interp bilinear_interp group_norm group_norm_silu_xpu leaky_relu "
    "linear_interp logit moe_unpermute nearest_interp pad3d softplus top_p_sampling trilinear_interp",
}
_UPGRADE_FAILS = {("pd_op.kthvalue", "3.1")}
# Paddle adds these attributes as it loads, but not the result that came with them.
_HALF_UPGRADED = {
    ("pd_op.moe_permute", "3.3"): ("using_ue8m0_scale", "return_expert_indices", "override_buffer_size")
}
_CLASSES = {"i32": "Int32", "i64": "Int64", "f32": "Float", "f64": "Double"}
_MISREAD_ARRAYS = {
    "i32[]": "the 0th elementwise MUST be pir::Int32Attribute",
    "i64[]": "Element in array list MUST be pir::Int64Attribute",
    "f32[]": "attr type not support [pir::ArrayAttribute<pir::FloatAttribute>]",
    "f64[]": "attr type not support [pir::ArrayAttribute<pir::DoubleAttribute>]",
}


class Rejection(NamedTuple):
    """One reason for which a release fails on an op."""

    difference: str  # of the target's op; it follows the op's name
    message: str  # Paddle's
    part: Part = NAME


def rejections(op: Operation, source: Release, target: Release) -> list[Rejection]:
    """Why the target release fails on an op that is sound in its own. Paddle stops at the first reason."""
    return [found for found in _rejections(op.name, source, target) if not _is_harmless(found, op)]


def _is_harmless(found: Rejection, op: Operation) -> bool:
    """Whether a rejection is of an empty array, which has no element of the wrong type."""
    held = op.attributes.get(str(found.part.key))
    return held is not None and held.kind == "array" and not held.value


@cache
def _rejections(name: str, source: Release, target: Release) -> tuple[Rejection, ...]:
    written, read = catalog.lookup(name, source), catalog.lookup(name, target)
    if written and not read:
        return (Rejection("does not exist", NO_KERNEL),)
    if not (written and read and written.described and read.described) or _upgrades(name, source, target):
        return ()
    supplied = _HALF_UPGRADED.get((name, target.name), ())
    needed = tuple(spec for spec in read.attributes if spec.name not in supplied)
    return _differences(written, read._replace(attributes=needed))


def _upgrades(name: str, source: Release, target: Release) -> bool:
    lists = (ops.split() for version, ops in _UPGRADED.items() if source.version < version <= target.version)
    is_listed = any(name.removeprefix("pd_op.") in ops for ops in lists)
    return is_listed and (name, target.name) not in _UPGRADE_FAILS


def _differences(written: Signature, read: Signature) -> tuple[Rejection, ...]:
    """The rejections in the order in which Paddle verifies an op. It ignores an unknown attribute."""
    verified = not is_gradient(read.name)  # a gradient op fails only as it runs
    found = []
    if len(written.operands) != len(read.operands):
        message = _about_operands(len(written.operands), len(read.operands), verified)
        found.append(Rejection(f"takes {counted(len(read.operands), 'operand')}", message))
    kinds = {spec.name: spec.kind for spec in written.attributes}
    for spec in read.attributes:
        if spec.name not in kinds:
            message = f"{spec.name} does not exist" if verified else f"Not found {spec.name} in attr_map"
            found.append(Rejection(f"needs `{spec.name}`", message))
        elif kinds[spec.name] != spec.kind:
            difference = f"takes `{spec.name}` as {spec.kind}"
            found.append(Rejection(difference, _about_kind(spec, verified), Part("attribute", spec.name)))
    if len(written.results) != len(read.results):
        message = f"The size of outputs must be equal to {len(read.results)}"
        found.append(Rejection(f"gives {counted(len(read.results), 'result')}", message))
    return tuple(found)


def _about_operands(given: int, taken: int, verified: bool) -> str:
    if verified:
        return f"The size of inputs must be equal to {taken}"
    if given < taken:
        return f"The op operand index [{given}] must less than operands size[{given}]"
    return f"Input index [{taken}] large than op input size [{taken}]"


def _about_kind(spec: AttributeSpec, verified: bool) -> str:
    if not verified:
        return _MISREAD_ARRAYS.get(spec.kind, "Segmentation fault")
    wanted = f"pir::{_CLASSES[spec.kind]}Attribute" if spec.kind in _CLASSES else "right"
    return f"Type of attribute: {spec.name} is not {wanted}"
