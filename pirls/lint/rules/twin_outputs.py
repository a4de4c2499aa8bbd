"""Outputs that are computed alike. The predictor merges their ops, and one of the names is then lost."""

from collections.abc import Collection, Hashable, Iterator
from functools import cache

from pirls.analysis.liveness import needed_ops
from pirls.base.wording import shortened
from pirls.dialects.effects import has_effects, is_in_place
from pirls.dialects.op_table import OpTable
from pirls.dialects.roles import given_name, role_of
from pirls.ir.editing import position_of
from pirls.ir.operations import Operation, Value
from pirls.ir.problems import Part, Problem
from pirls.ir.types import DenseTensor, Vector
from pirls.lint.rules.known_failures import KNOWN_FAILURE

_DEPTH = 8  # ops to look back through, since this runs after each edit


def check_twin_outputs(fetches: Collection[Operation], table: OpTable) -> Iterator[Problem]:
    if len(fetches) < 2:
        return
    numbers: dict[Hashable, int] = {}

    @cache
    def number(value: Value | None, depth: int) -> int:
        key: Hashable = value
        if type(value) is Value and depth and (signature := table.signature(value.op.name)):
            op = value.op
            attributes = tuple(op.attributes.get(spec.name) for spec in signature.attributes)
            operands = tuple(number(each, depth - 1) for each in op.operands)
            key = (
                value if role_of(op) else (op.name, value.type, op.results.index(value), attributes, operands)
            )
        return numbers.setdefault(key, len(numbers))

    alike: dict[int, list[Operation]] = {}
    for fetch in fetches:
        if fetch.operands and fetch.operands[0]:
            alike.setdefault(number(fetch.operands[0], _DEPTH), []).append(fetch)
    for twins in alike.values():
        if len({fetch.operands[0] for fetch in twins}) > 1 and all(
            _may_merge(op, table) for op in needed_ops(twins)
        ):
            first, *_, last = sorted(twins, key=position_of)
            message = (
                f'this output is computed just as "{shortened(given_name(first))}" is, so the predictor '
                'merges them and fails with "The variable named … is not found"; '
                "`pirls edit --simplify` keeps them apart"
            )
            yield KNOWN_FAILURE.at(last, message, Part("operand", 0))


def _may_merge(op: Operation, table: OpTable) -> bool:
    """Whether Paddle may merge the op with its equal: it has no effect, region or overwritten result."""
    users = (user for value in op.results for user in value.uses)
    is_held = any(is_in_place(user.name) or user.name in ("cf.yield", "pd_op.while") for user in users)
    is_whole = all(isinstance(value.type, DenseTensor | Vector) for value in op.results)
    return bool(role_of(op)) or (is_whole and not (op.regions or is_held or has_effects(op, table)))
