"""Makes one op from its statement, now that the program's release is known."""

from collections.abc import Sequence
from itertools import repeat
from types import MappingProxyType

from pirls.base.caches import content_cache
from pirls.base.findings import BadSyntax
from pirls.base.suggestions import did_you_mean, nearest
from pirls.base.wording import shortened
from pirls.dialects.op_table import OpTable
from pirls.dialects.pd_op import DTYPES
from pirls.ir.attributes import Attribute
from pirls.ir.operations import Operation, Value
from pirls.ir.problems import Part
from pirls.ir.types import NULL_TYPE, Type
from pirls.text.parsing.literals import UnknownWord, typed, untagged
from pirls.text.parsing.parts import extent_of
from pirls.text.parsing.statements import NO_DETAILS, NO_ENTRIES, Entries, Relabelled, Statement
from pirls.text.printer import assumed_loop_attributes


class _BadAttribute(Exception):
    """The arguments are the attribute's name and the message."""


def _about_word(word: str, expected: str) -> str:
    shown = shortened(word)
    if expected.startswith("str"):
        return f'a string needs quotes: "{shown}"'
    if expected.startswith("bool"):
        return f"expected `true` or `false`, but found `{shown}`"
    if expected == "dtype":
        return f"`{shown}` is not a dtype{did_you_mean(nearest(word, DTYPES))}"
    return f"expected a value of kind {expected}, but found `{shown}`"


@content_cache(4096)
def _expected_kinds(table: OpTable, op_name: str, names: tuple[str, ...]) -> list[tuple[str, str]]:
    kinds = table.attribute_kinds(op_name) if op_name else {}
    return [(name, kinds.get(name, "")) for name in table.in_saving_order(op_name, names)]


@content_cache(1 << 14)
def typed_attributes(
    table: OpTable, op_name: str, entries: Entries, is_pre_3_0: bool
) -> MappingProxyType[str, Attribute]:
    if isinstance(entries, Relabelled):
        attributes = typed_attributes(table, op_name, entries.others, is_pre_3_0).copy()
        attributes[entries.name] = Attribute(attributes[entries.name].kind, entries.string)
        return MappingProxyType(attributes)
    attributes = {}
    for name, expected in _expected_kinds(table, op_name, tuple(entries.values)):
        written = entries.values[name]
        if is_pre_3_0 and expected.removesuffix("[]") in ("i32", "i64", "f32", "f64", "intarray"):
            written = untagged(written)
        try:
            attributes[name] = typed(written, expected, "str" if is_pre_3_0 else "" if expected else "opaque")
        except UnknownWord as unknown:
            raise _BadAttribute(name, _about_word(str(unknown), expected)) from None
    return MappingProxyType(attributes)


def build_op(statement: Statement, table: OpTable, is_pre_3_0: bool, trainable: bool) -> BadSyntax | None:
    """Sets `statement.op`, with no operands or regions yet. Returns what is wrong with it."""
    name, details = statement.name, statement.details
    op = statement.op = Operation("pd_op" + name[2:] if name.startswith("pd.") else name)
    op.operand_types, types = statement.types
    syntax_error = details.syntax_error
    try:
        op.attributes = typed_attributes(table, op.name, statement.entries, is_pre_3_0)
    except _BadAttribute as bad:
        attribute, message = bad.args
        syntax_error = BadSyntax(message, *extent_of(statement, Part("attribute", attribute)))
    if details is not NO_DETAILS:
        op.elided = details.elided_parts
        if details.form == "loop" and statement.entries is NO_ENTRIES:
            op.attributes = MappingProxyType(assumed_loop_attributes(len(statement.results), trainable))
        if details.order:
            first = {name: op.attributes[name] for name in details.order if name in op.attributes}
            op.attributes = MappingProxyType(first | dict(op.attributes))
    if types is None:
        op.types_are_stated = False
        op.results = tuple(Value(name, None, op) for name in statement.results)
    elif len(types) == 1:
        op.results = (Value(statement.results[0], types[0], op),)
    else:
        op.results = tuple(map(Value, statement.results, types, repeat(op)))
    op.broken = syntax_error is not None
    return syntax_error


def loop_input_types(op: Operation) -> Sequence[Type | None]:
    return [value.type if value else NULL_TYPE for value in op.operands[1:]]
