"""Nothing is missing where `...` stands."""

from pirls.ir.operations import Elidable
from pirls.ir.problems import Problem

_ABOUT_COUNTS = ("region-mismatch", "stack-mismatch", "vector-mismatch", "wrong-kind", "yield-mismatch")
# The rules that cannot judge an op without the whole of a part.
_NEEDED_BY: dict[Elidable, tuple[str, ...]] = {
    "results": (*_ABOUT_COUNTS, "result-count", "result-type-mismatch"),
    "operands": (
        *_ABOUT_COUNTS,
        "gradient-mismatch",
        "operand-count",
        "result-type-mismatch",
        "shape-conflict",
        "bad-condition",
    ),
    "attributes": ("missing-attribute",),
    "regions": ("region-mismatch",),
    "ops": ("bad-terminator",),
}


def is_about_elision(problem: Problem) -> bool:
    op = problem.op
    if problem.rule == "yield-mismatch" and op.block and {"results", "operands"} & {*op.block.op.elided}:
        return True
    return any(problem.rule in _NEEDED_BY[part] for part in op.elided)
