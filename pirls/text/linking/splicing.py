"""Applies an edit of plain op lines to a linked program, without linking it again."""

from bisect import bisect_left
from collections.abc import Sequence
from itertools import chain, repeat

from pirls.ir.operations import Argument, Block, Name, Operation, Unresolved, Value
from pirls.ir.source import Change
from pirls.ir.types import Type
from pirls.text.lines.boundaries import is_fence
from pirls.text.lines.splitting import OP_START, syntax_error_of
from pirls.text.linking.building import loop_input_types
from pirls.text.linking.linker import Unit
from pirls.text.parsing.statements import Statement


def block_for(
    unit: Unit, before: Statement, old: Sequence[Statement], new: Sequence[Statement]
) -> Block | None:
    """The block in which some statements can replace others. None if that could change anything else."""
    if not all(_is_plain(unit, statement) for statement in (*old, *new)):
        return None
    if unit.well_nested and not (unit.bounds.executed or unit.has_loose_line):
        return before.block
    if _elisions(old) != _elisions(new):  # a fragment is forgiven its braces
        return None
    if len(old) == len(new) == 1 and old[0].op and old[0] not in unit.blamed and _nest_alike(*old, *new):
        return old[0].op.block
    return None


def _is_plain(unit: Unit, statement: Statement) -> bool:
    """Whether the statement has no say in how its program nests, or in how the other lines are read."""
    if statement.kind != "op":
        is_boundary = unit.may_end_at(statement) or is_fence(statement)
        return statement.kind in ("blank", "prose", "symbolic") and not is_boundary
    details = statement.details
    return details.form == "generic" and not (details.is_pre_3_0 or details.blocks is not None)


def _elisions(statements: Sequence[Statement]) -> int:
    return sum(statement.details.elided for statement in statements)


def _nest_alike(old: Statement, new: Statement) -> bool:
    """Whether two ops agree in all that tells the nesting where the braces do not."""
    return all(
        OP_START.match(statement.text) and statement.kind == "op" and statement.name != "cf.yield"
        for statement in (old, new)
    ) and (old.indent, old.prefix) == (new.indent, new.prefix)


def position_in(unit: Unit, block: Block, line: int) -> int:
    """How many of the block's ops are above a line."""
    return bisect_left(block.ops, line, key=lambda op: unit.statements[op].line)


def splice(
    unit: Unit, block: Block, position: int, old: Sequence[Statement], new: Sequence[Statement]
) -> Change | None:
    """Swaps statements in, once all line numbers are current. None if the program must be linked again."""
    scope = unit.program.scope
    removed = [statement.op for statement in old if statement.op]
    touched = {block.op: None}
    unit.count_elisions(_elisions(new) - _elisions(old))
    for statement in old:
        unit.syntax_errors.pop(statement, None)
    added = []
    for statement in new:
        statement.block = block
        if statement.kind == "op":
            added.append(unit.add_op(statement, block))
        elif statement.kind == "prose":
            unit.syntax_errors[statement] = syntax_error_of(statement)
        if statement.prefix:
            unit.check_prefix(statement)
    if removed and removed[0].regions:
        retyped = _adopt_regions(unit, *removed, *added)
        if any(_is_loop(unit, user) for value in retyped for user in value.uses):
            return None
        touched.update(dict.fromkeys(user for value in retyped for user in value.uses))
    for op in removed:
        touched.update(dict.fromkeys(_definers(op)))
        scope.unbind(op)
        del unit.statements[op]
        op.block = None
    block.splice(position, position + len(removed), added)
    # An op's neighbour may have been the last of its block, or be so now.
    touched.update(dict.fromkeys(block.ops[max(position - 1, 0) : position]))

    is_rewritten = len(removed) == len(added) == 1 and _result_names(*removed) == _result_names(*added)
    affected = _hand_over(unit, *removed, *added) if is_rewritten else _rebind(unit, removed, added)
    if affected is None:
        return None
    for op in added:
        touched.update(dict.fromkeys(_definers(op)))
    touched.update(dict.fromkeys(affected))
    return Change(unit.program, removed, [op for op in touched if op in unit.statements])


def _adopt_regions(unit: Unit, old: Operation, new: Operation) -> list[Argument]:
    """Moves an op's regions to its successor. Returns the arguments whose types follow other inputs now."""
    unit.statements[new].block = unit.statements[old].block
    new.regions, old.regions = old.regions, ()
    inputs: Sequence[Type | None] = ()
    if _is_loop(unit, new):
        _bind(unit, new)
        inputs = loop_input_types(new)
        unit.program.scope.unbind(new)
    if not new.types_are_stated:
        for value, type in zip(new.results, inputs, strict=False):
            value.type = type
    retyped = []
    for block in new.blocks():
        block.op = new
        for argument, type in zip(block.arguments, chain(inputs, repeat(None)), strict=False):
            argument.op = new
            follows = not argument.type_is_stated and unit.statements[argument].kind == "arguments"
            if follows and argument.type is not type:
                argument.type = type
                retyped.append(argument)
    return retyped


def _result_names(op: Operation) -> list[Name]:
    return [value.name for value in op.results]


def _hand_over(unit: Unit, old: Operation, new: Operation) -> list[Operation] | None:
    """Gives an op's values to its successor, so that their uses, which may be thousands, stay bound."""
    affected = [new]
    is_alike = (old.name, old.types_are_stated) == (new.name, new.types_are_stated)
    for value, written in zip(old.results, new.results, strict=True):
        if value.type is not written.type and any(_is_loop(unit, user) for user in value.uses):
            return None
        if value.type is not written.type or not is_alike:
            affected += value.uses
        value.op, value.type = new, written.type
        affected += [other.op for other in unit.program.scope.definitions[value.name]]
    new.results = old.results
    _bind(unit, new)
    return affected


def _rebind(unit: Unit, removed: Sequence[Operation], added: Sequence[Operation]) -> list[Operation] | None:
    """Binds every use of the names that these ops define. None if that changes the types of a loop."""
    scope = unit.program.scope
    users = dict.fromkeys(added)
    definitions: dict[Name, list[Value]] = {value.name: [] for op in removed for value in op.results}
    for value in (value for op in added for value in op.results):
        definitions.setdefault(value.name, []).append(value)
    for name, values in definitions.items():
        users.update(dict.fromkeys(scope.mentions(name)))
        values += [value for value in scope.definitions.get(name, ()) if value.block is not None]
    loops = {op: loop_input_types(op) for op in users if _is_loop(unit, op) and op not in added}
    for op in users:
        scope.unbind(op)
    for name, values in definitions.items():
        scope.redefine(name, sorted(values, key=unit.line_of))
    for op in users:
        _bind(unit, op)
    if any(loop_input_types(op) != before for op, before in loops.items()):
        return None
    return [*(value.op for values in definitions.values() for value in values), *users]


def _is_loop(unit: Unit, op: Operation) -> bool:
    return unit.statements[op].details.form == "loop"


def _bind(unit: Unit, op: Operation) -> None:
    statement = unit.statements[op]
    unit.program.scope.bind(op, statement.operands, lambda value: unit.line_of(value) < statement.line)


def _definers(op: Operation) -> list[Operation]:
    return [value.op for value in op.operands if value and not isinstance(value, Unresolved)]
