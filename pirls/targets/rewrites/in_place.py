"""The plain forms of ops that are mostly used in place."""

from pirls.dialects.registry import dtype_name
from pirls.ir.operations import Operation, Value
from pirls.ir.types import DenseTensor
from pirls.targets.rewriting import Rewriter, rewrites


def _dtype(op: Operation) -> str:
    type = op.results[0].type
    return dtype_name(type.dtype) if isinstance(type, DenseTensor) else ""


@rewrites("increment")
def increment(new: Rewriter, op: Operation) -> Value:
    step = op.attributes["value"].plain()
    return new("add", op.operands[0], step if "float" in _dtype(op) else int(step))


@rewrites("fill")
def fill(new: Rewriter, op: Operation) -> Value:
    return new("full_like", *op.operands, dtype=_dtype(op))
