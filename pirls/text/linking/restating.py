"""Applies an edit of a brace, the header or an op with regions, if the program nests as it did."""

from pirls.base.findings import BadSyntax
from pirls.ir.source import Change
from pirls.text.linking.linker import ARGUMENT_KINDS, Unit
from pirls.text.linking.splicing import position_in, splice
from pirls.text.parsing.statements import Statement, read_header


def restates(unit: Unit, old: Statement, new: Statement) -> bool:
    """Whether linking would nest the program as before, provided that it still has the same bounds."""
    if not unit.well_nested or (old.kind, old.prefix) != (new.kind, new.prefix):
        return False
    if any(its.elided or its.is_pre_3_0 or its.blocks is not None for its in (old.details, new.details)):
        return False
    if old is unit.header:
        return _say_the_same(old, new)
    if old.kind == "op":
        return _holds_alike(unit, old, new)
    return old is unit.first or old.kind in ("open", "close", "else")


def _say_the_same(*headers: Statement) -> bool:
    try:
        return len({read_header(header.text) for header in headers}) == 1
    except BadSyntax:
        return False


def _holds_alike(unit: Unit, old: Statement, new: Statement) -> bool:
    op = old.op
    if not (op and op.regions) or (old.name, old.details.opens) != (new.name, new.details.opens):
        return False
    forms = {old.details.form, new.details.form}
    # A broken `while` reads as a branch.
    if len(forms) > 1 and (op.name != "pd_op.while" or "generic" in forms):
        return False
    # Whether another op may have an `else` depends on whether its line is broken.
    if len(op.regions) > 1 and op.name != "pd_op.if":
        return False
    # The lines inside an op can mark it as elided or broken.
    return not op.elided and not any(statement.kind in ARGUMENT_KINDS for statement in unit.syntax_errors)


def restate(unit: Unit, old: Statement, new: Statement) -> Change | None:
    """Swaps one statement in, once all line numbers are current. None if the program must be linked again."""
    if old.op and old.op.block:
        return splice(unit, old.op.block, position_in(unit, old.op.block, old.line), [old], [new])
    unit.substitute(old, new)
    if new is unit.last:
        unit.check_last_brace()
    elif new.details.syntax_error and new is not unit.first:
        unit.syntax_errors[new] = new.details.syntax_error
    if new.prefix and new is not unit.header:
        unit.check_prefix(new)
    return Change(unit.program, (), ())
