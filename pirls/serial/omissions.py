"""What a program holds that its JSON will not, as when Paddle saves it."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator

from pirls.base.caches import content_cache
from pirls.base.wording import counted
from pirls.dialects.op_table import (
    BOOKKEEPING,
    PARAMETER_FLAGS,
    PARAMETER_RESULT_FLAGS,
    RESULT_ATTRIBUTES,
    OpTable,
)
from pirls.dialects.roles import PARAMETER
from pirls.ir.attributes import Attribute
from pirls.ir.operations import Operation
from pirls.ir.problems import NAME, Part, Problem
from pirls.ir.program import Program


@content_cache(4096)
def own_attributes(op_name: str, table: OpTable) -> frozenset[str]:
    signature = table.saves_by_signature(op_name)
    return frozenset(spec.name for spec in signature.attributes) if signature else frozenset()


@content_cache(4096)
def unsaved_attributes(op_name: str, table: OpTable, trainable: bool) -> frozenset[str]:
    names = {"op_callstack"}
    if op_name == PARAMETER:
        names |= BOOKKEEPING.keys() - PARAMETER_FLAGS.keys() - PARAMETER_RESULT_FLAGS.keys()
    elif table.saves_by_signature(op_name):
        names |= BOOKKEEPING.keys()
    if not trainable:
        names.update(PARAMETER_RESULT_FLAGS if op_name == PARAMETER else RESULT_ATTRIBUTES)
    return frozenset(names - own_attributes(op_name, table))


def unsaved_ops(program: Program) -> list[Operation]:
    """The ops that Paddle does not save: each stack with its pushes and pops, unless a result is used."""
    unsaved = []
    for op in program.walk():
        if op.name == "cf.stack_create":
            users = dict.fromkeys(user for result in op.results for user in result.uses)
            if all(
                user.name in ("cf.tuple_push", "cf.tuple_pop") and not any(r.uses for r in user.results)
                for user in users
            ):
                unsaved += [op, *users]
    return unsaved


@content_cache(16384)
def _loses_infinity(attribute: Attribute) -> bool:
    if attribute.kind == "array":
        return any(map(_loses_infinity, attribute.value))
    if attribute.kind not in ("c64", "c128", "scalar"):
        return False
    number = attribute.value[1] if attribute.kind == "scalar" else attribute.value
    return not isinstance(number, int) and (math.isinf(number.real) or math.isinf(number.imag))


def _losses(program: Program, table: OpTable) -> Iterator[tuple[str, Operation, Part]]:
    unsaved = set(unsaved_ops(program))
    for op in program.walk():
        if op in unsaved:
            yield f"`{op.name}` is left out, as it is when Paddle saves", op, NAME
            continue
        dropped = unsaved_attributes(op.name, table, program.trainable)
        for name, attribute in op.attributes.items():
            if name in dropped:
                message = f"the attribute `{name}` is left out, as it is when Paddle saves"
                yield message, op, Part("attribute_name", name)
            elif _loses_infinity(attribute):
                message = "an infinity in a complex number or a Scalar is saved as null, as Paddle saves it"
                yield message, op, Part("attribute", name)


def writing_warnings(program: Program, table: OpTable) -> Iterable[Problem]:
    """Warns of each kind of loss once, at its first place and with a count."""
    first: dict[str, tuple[Operation, Part]] = {}
    counts: Counter[str] = Counter()
    for message, op, part in _losses(program, table):
        first.setdefault(message, (op, part))
        counts[message] += 1
    return [
        Problem("not-saved", "warning", f"{message} ({counted(counts[message], 'place')})", *place)
        for message, place in first.items()
    ]
