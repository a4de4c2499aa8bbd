"""What one Paddle release does with an op that another wrote. Measured on 3.0.0, 3.1.1, 3.2.2 and 3.3.1."""

from functools import cache

from pirls.dialects import catalog
from pirls.dialects.releases import Release
from pirls.dialects.signatures import Signature

# The ops that Paddle upgrades as it loads an older file, by the format version that changed them.
_UPGRADED = {
    2: "expand_as kthvalue lp_pool2d pool2d pool3d",
    3: "repeat_interleave repeat_interleave_with_tensor_index",
    4: "add_group_norm_silu bicubic_interp bilinear_interp group_norm group_norm_silu_xpu leaky_relu "
    "linear_interp logit moe_unpermute nearest_interp pad3d softplus top_p_sampling trilinear_interp",
}
_BOTCHED = {("pd_op.kthvalue", "3.1")}
_CLASSES = {"i32": "Int32", "i64": "Int64", "f32": "Float", "f64": "Double"}


def _upgrades(name: str, source: Release, target: Release) -> bool:
    lists = (ops.split() for version, ops in _UPGRADED.items() if source.version < version <= target.version)
    return any(name.removeprefix("pd_op.") in ops for ops in lists) and (name, target.name) not in _BOTCHED


@cache
def rejection(name: str, source: Release, target: Release) -> tuple[str, str] | None:
    """How the target's op of this name differs so that it fails, and what Paddle then says.

    Paddle checks the operand count, then its own attributes in order, then the result count.
    It ignores attributes that it does not know.
    """
    written, read = catalog.lookup(name, source), catalog.lookup(name, target)
    if not (written and read and written.described and read.described) or _upgrades(name, source, target):
        return None
    return _difference(written, read)


def _difference(written: Signature, read: Signature) -> tuple[str, str] | None:
    if len(written.operands) != len(read.operands):
        count = len(read.operands)
        return f"takes {count} operands", f"The size of inputs must be equal to {count}"
    kinds = {spec.name: spec.kind for spec in written.attributes}
    for spec in read.attributes:
        if spec.name not in kinds:
            return f"needs `{spec.name}`", f"{spec.name} does not exist"
        if kinds[spec.name] != spec.kind:
            wanted = f"pir::{_CLASSES[spec.kind]}Attribute" if spec.kind in _CLASSES else "right"
            return f"takes `{spec.name}` as {spec.kind}", f"Type of attribute: {spec.name} is not {wanted}"
    if len(written.results) != len(read.results):
        count = len(read.results)
        return f"gives {count} results", f"The size of outputs must be equal to {count}"
    return None
