"""A cheap proof that a program takes inputs of an ordinary size, which spares `check` the work of `sizes`.

If every op accepts one size for all its dynamic dims, and gives only that size on, then the program takes it.
"""

from pirls.analysis.facts import Facts
from pirls.analysis.results import UNTOLD, results_of, with_dims
from pirls.analysis.shapes.tensors import Conflict, dims_in
from pirls.base.caches import content_cache
from pirls.dialects.effects import SHAPE_OPS
from pirls.dialects.op_table import OpTable
from pirls.ir.types import DenseTensor, Type, Vector

_SIZE = 1009
# These are most of a network's distinct ops, and pass the batch on as it is.
_BY_SAMPLE = frozenset(
    f"pd_op.{name}" for name in ("conv2d", "depthwise_conv2d", "pool2d", "batch_norm", "batch_norm_", "relu")
)


@content_cache(1 << 14)
def keeps_sizes_even(facts: Facts, table: OpTable) -> bool:
    if facts.name in _BY_SAMPLE and facts.operands and -1 not in dims_in(facts.operands[0])[1:]:
        return True
    return not any(-1 in dims_in(type) for type in facts.operands) or _passes(facts, table)


def _passes(facts: Facts, table: OpTable) -> bool:
    if facts.name in SHAPE_OPS:
        return False
    blank = tuple(with_dims(type, UNTOLD) for type in facts.results)
    try:
        found = results_of(facts._replace(operands=tuple(map(_sized, facts.operands)), results=blank), table)
    except Conflict:
        return False
    return all(
        dims_in(type) in map(dims_in, (untold, _sized(declared), declared))
        for type, untold, declared in zip(found, blank, facts.results, strict=False)
    )


def _sized(type: Type | None) -> Type | None:
    if isinstance(type, Vector):
        return Vector(tuple(_sized(each) or each for each in type.elements))
    if not isinstance(type, DenseTensor):
        return type
    return type._replace(dims=tuple(_SIZE if dim == -1 else dim for dim in type.dims))
