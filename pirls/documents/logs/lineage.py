"""Tells apart the programs of a log, which does not say whose dump it prints."""

import re
from collections.abc import Iterable

from pirls.dialects.roles import given_name, role_of
from pirls.ir.program import Program

_FOLDED = "constant_folding@"
_OP_ID = re.compile(r'" \[id:(\d+)\] \(')


def is_scratch(program: Program) -> bool:
    """Constant folding builds and runs such a program for each op that it folds."""
    ops = program.block.ops
    return bool(ops) and str(ops[-1].plain("output_name")).startswith(_FOLDED) and not _inputs(program)


def may_become(
    earlier: Program, later: Program, earlier_lines: Iterable[str], later_lines: Iterable[str]
) -> bool:
    """No pass undoes lowering or replaces all inputs, and only lowering replaces all ops."""
    was_lowered, is_lowered = _is_lowered(earlier), _is_lowered(later)
    if (was_lowered and not is_lowered) or _are_apart(_inputs(earlier), _inputs(later)):
        return False
    return was_lowered != is_lowered or not _are_apart(_ids(earlier_lines), _ids(later_lines))


def _are_apart(some: set[str], others: set[str]) -> bool:
    return bool(some and others) and some.isdisjoint(others)


def _inputs(program: Program) -> set[str]:
    return {given_name(op) for op in program.block.ops if role_of(op) == "input"}


def _is_lowered(program: Program) -> bool:
    return any("kernel_key" in op.attributes for op in program.walk())


def _ids(lines: Iterable[str]) -> set[str]:
    return {found[1] for found in map(_OP_ID.search, lines) if found}
