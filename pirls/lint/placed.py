"""Checks lowered and distributed ops as the plain ops that they stand for.

Only Paddle writes these, so whatever is in doubt passes. No fix is offered, as it would drop the place.
"""

from collections.abc import Callable, Iterable

from pirls.analysis.facts import Facts
from pirls.dialects.op_table import OpTable, op_table
from pirls.dialects.placement import whole
from pirls.dialects.releases import RELEASES
from pirls.dialects.signatures import Signature
from pirls.ir.types import DistTensor, Type, Vector
from pirls.lint.rule import FactProblem
from pirls.lint.rules.gradients import check_gradients, knows_constants
from pirls.lint.rules.result_types import check_result_types
from pirls.lint.rules.signatures import check_counts

# Resharding is spelled with these. They then work on each process's part, under the types of the whole.
_RESHARDING = frozenset(
    f"pd_op.{name}"
    for name in (
        "assign",
        "concat",
        "full",
        "pad",
        "reshape",
        "share_data_",
        "slice",
        "split",
        "split_with_num",
    )
)


def check_shapes(facts: Facts, signature: Signature, table: OpTable) -> list[FactProblem]:
    """Checks result types and gradients. A distributed op must be wrong both whole and in its parts."""
    if not any(map(_is_distributed, (*facts.operands, *facts.results))):
        return [*check_result_types(facts, signature)] or [*check_gradients(facts, signature, table)]
    # A dense operand among distributed ones may be a part or the whole.
    tensors = [
        type for port, type in zip(signature.operands, facts.operands, strict=True) if not port.constant
    ]
    is_mixed = any(type and type.kind != "null" and not _is_distributed(type) for type in tensors)
    if is_mixed or facts.name in _RESHARDING or "ring_id" in facts.attribute_names:
        return []
    found = _shape_errors(_retyped(facts, whole), signature, table)
    return found if found and _shape_errors(_retyped(facts, _local), signature, table) else []


def check_kernel(facts: Facts, table: OpTable) -> list[FactProblem]:
    """Checks a lowered op. Its dump does not tell its release, so the op must be wrong in each."""
    name = facts.attributes.get("op_name")
    if not name or name.kind != "str":
        return []
    plain = _retyped(facts, whole)._replace(name=name.value)
    found = _kernel_errors(plain, table)
    others = (other for other in map(op_table, RELEASES) if other.signature(plain.name))
    return found if found and all(_kernel_errors(plain, other) for other in others) else []


def _kernel_errors(facts: Facts, table: OpTable) -> list[FactProblem]:
    signature = table.signature(facts.name)
    if not signature or not signature.described:
        return []
    return check_counts(facts, signature, table) or _shape_errors(facts, signature, table)


def _shape_errors(facts: Facts, signature: Signature, table: OpTable) -> list[FactProblem]:
    is_complete = all(spec.name in facts.attribute_names for spec in signature.attributes)
    if not is_complete or not knows_constants(signature, facts.constants):
        return []
    found = [*check_result_types(facts, signature)] or check_gradients(facts, signature, table)
    return _bare_errors(found)


def _bare_errors(found: Iterable[FactProblem]) -> list[FactProblem]:
    return [
        each._replace(message=each.message.partition("; `--fix`")[0], fix=None, offers=())
        for each in found
        if each.severity == "error"
    ]


def _is_distributed(type: Type | None) -> bool:
    return isinstance(type, DistTensor) or (
        isinstance(type, Vector) and any(map(_is_distributed, type.elements))
    )


def _local(type: Type | None) -> Type | None:
    if isinstance(type, Vector):
        return Vector(tuple(_local(each) or each for each in type.elements))
    return type.tensor._replace(dims=type.local_dims) if isinstance(type, DistTensor) else type


def _retyped(facts: Facts, change: Callable[[Type | None], Type | None]) -> Facts:
    return facts._replace(operands=(*map(change, facts.operands),), results=(*map(change, facts.results),))
