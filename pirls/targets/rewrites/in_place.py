"""The plain forms of ops that are mostly used in place."""

from pirls.formats.tensors import dtype_of
from pirls.ir.operations import Operation, Value
from pirls.targets.rewriting import Rewriter, rewrites


@rewrites("increment")
def increment(new: Rewriter, op: Operation) -> Value:
    step = op.plain("value")
    return new("add", op.operands[0], step if "float" in dtype_of(op.results[0]) else int(step))


@rewrites("fill")
def fill(new: Rewriter, op: Operation) -> Value:
    return new("full_like", *op.operands, dtype=dtype_of(op.results[0]))
