"""Describes ops, their attributes' names and their values."""

from collections.abc import Sequence

from pirls.base.wording import shortened
from pirls.dialects import catalog
from pirls.dialects.defaults import default_of
from pirls.dialects.explanations import op_explanation
from pirls.dialects.op_table import ANNOTATIONS, OpTable
from pirls.dialects.registry import (
    ATTRIBUTE_IDS,
    ATTRIBUTE_KINDS,
    INTERFACES,
    dialect_of,
    op_json_id,
)
from pirls.dialects.releases import RELEASES
from pirls.dialects.signatures import AttributeSpec, Port, Signature
from pirls.dialects.spelling import spell_attribute, spell_type
from pirls.ide.description import Code, Description, bullets, literal
from pirls.ir.operations import Argument, Operation, Unresolved, Value, best_type
from pirls.ir.types import Type

_WIDEST_LIST = 32
_MOST_VALUES = 12
_COMMON_ATTRIBUTES = {
    "persistable": "For each result, whether it outlives a run.",
    "stop_gradient": "For each result, whether gradients stop there.",
    "trainable": "For each result, whether an optimizer updates it.",
    "struct_name": "The layer that made the op.",
    "op_dist_attr": "How the op is spread over a mesh.",
    "op_role": "The op's part in training, such as forward or backward.",
}


def describe_op(name: str, table: OpTable, op: Operation | None = None) -> Description:
    """With `op`, its own operands and results stand in place of the signature."""
    signature = table.signature(name)
    described = signature if signature and signature.described else None
    explanation = op_explanation(name)
    description: Description = [explanation] if explanation else []
    if op and not op.broken:
        description.append(Code("text", _spell_use(op, described)))
    else:
        description.append(Code("text", _spell_signature(described) if described else shortened(name, 200)))
    description.append(_origin(name, table))
    if signature is None:
        return description
    if signature.inplace:
        pairs = (f"{literal(result)} overwrites {literal(operand)}" for result, operand in signature.inplace)
        description.append(f"In place: {', '.join(pairs)}.")
    names = (*signature.traits, *signature.interfaces)
    if names and op:
        description.append(f"Interfaces: {', '.join(map(_short_name, names))}.")
    elif names:
        description += ["Interfaces:", bullets(f"{literal(n)}: {interface_meaning(n)}" for n in names)]
    return description


def _spell_use(op: Operation, signature: Signature | None) -> str:
    ports = signature or Signature(op.name)
    types = [best_type(value) if value else None for value in op.operands]
    # An operand whose definition is out of sight still has the type that this op states.
    if op.operand_types and len(op.operand_types) == len(types):
        types = [known or stated for known, stated in zip(types, op.operand_types, strict=True)]
    operands = _spell_values(op.operands, types, ports.operands)
    results = _spell_values(op.results, list(map(best_type, op.results)), ports.results)
    return f"{shortened(op.name, 200)}({operands}) -> ({results})"


def _spell_values(values: Sequence[Value | None], types: Sequence[Type | None], ports: Sequence[Port]) -> str:
    names = [f"{port.name} = " for port in ports] if len(ports) == len(values) else [""] * len(values)
    rows = [
        name + (value.label + (f": {shortened(spell_type(type), 100)}" if type else "") if value else "none")
        for name, value, type in zip(names[:_MOST_VALUES], values, types, strict=False)
    ]
    if len(values) > len(rows):
        rows.append(f"and {len(values) - len(rows)} more")
    return "\n  " + ",\n  ".join(rows) + "\n" if rows else ""


def _short_name(interface: str) -> str:
    return interface.removesuffix("Trait").removesuffix("Interface")


def interface_meaning(name: str) -> str:
    """Of a trait or an interface, by its class name in Paddle."""
    return INTERFACES.get(_short_name(name), "")


def _origin(name: str, table: OpTable) -> str:
    dialect = dialect_of(name)
    declared = " The project's configuration declares this one." if table.signature(name) else ""
    if dialect is None:
        if declared:
            return "An op that the project's configuration declares."
        return "An op of a dialect that pirls does not know. It is kept as it is written."
    json_id = "p" if name == "builtin.parameter" else op_json_id(name)
    identity = f"Dialect {literal(dialect.name)}, id {literal(json_id)}."
    if catalog.lookup(name, table.release):
        return f"{identity} As in Paddle {table.release.name}."
    if dialect.open or table.signature(name):
        return f"{identity} {dialect.explanation}{declared}"
    others = ", ".join(release.name for release in RELEASES if catalog.lookup(name, release))
    elsewhere = f" It exists in {others}." if others else ""
    return f"{identity} Paddle {table.release.name} has no such op.{elsewhere}"


def _spell_signature(signature: Signature) -> str:
    operands = _listed(list(map(spell_port, signature.operands)))
    attributes = _listed([_spell_spec(signature.name, spec) for spec in signature.attributes])
    results = _listed(list(map(spell_port, signature.results)))
    braces = f" {{{attributes}}}" if attributes else ""
    return f"{signature.name}({operands}){braces} -> ({results})"


def _listed(items: list[str]) -> str:
    one_line = ", ".join(items)
    return one_line if len(one_line) <= _WIDEST_LIST else "\n  " + ",\n  ".join(items) + "\n"


def spell_port(port: Port) -> str:
    notes = (port.constant, port.optional and "optional", port.intermediate and "for the gradient")
    noted = ", ".join(note for note in notes if note)
    return f"{port.name}: {port.kind}" + (f" ({noted})" if noted else "")


def _spell_spec(op_name: str, spec: AttributeSpec) -> str:
    default = default_of(op_name, spec)
    if default is None:
        return f"{spec.name}: {spec.kind or 'any'}"
    return f"{spec.name}: {spec.kind} = {spell_attribute(default)}"


def describe_attribute_name(op_name: str, name: str, table: OpTable) -> Description:
    signature = table.signature(op_name)
    spec = next((spec for spec in signature.attributes if spec.name == name), None) if signature else None
    kind = table.attribute_kinds(op_name).get(name)
    heading = _spell_spec(op_name, spec) if spec else f"{name}: {kind}" if kind else name
    description: Description = [Code("text", shortened(heading, 200))]
    if spec and not catalog.lookup(op_name, table.release):
        description.append(f"An attribute of {literal(op_name)}, as the project declares it.")
    elif spec:
        description.append(f"An attribute of {literal(op_name)} in Paddle {table.release.name}.")
    elif name in _COMMON_ATTRIBUTES:
        description.append(_COMMON_ATTRIBUTES[name])
    elif table.saves_by_signature(op_name) and name not in ANNOTATIONS:
        description.append(f"Not in the signature of {literal(op_name)} in Paddle {table.release.name}.")
    else:
        description.append(f"An attribute of {literal(op_name)}.")
    if kind:
        declared = " The signature declares it as a Scalar." if spec and spec.is_scalar else ""
        description.append(f"Kind: {_kind_in_words(kind)}.{declared}")
    return description


def _kind_in_words(kind: str) -> str:
    if kind.endswith("[]"):
        return f"array of {_kind_in_words(kind[:-2])}"
    return f"{ATTRIBUTE_KINDS[kind].title} ({literal(ATTRIBUTE_IDS[kind])})"


def describe_value(value: Value, table: OpTable) -> Description:
    if isinstance(value, Unresolved):
        return [f"{literal(value.label)} is not defined here."]
    type = best_type(value)
    heading = Code("pir", f"{value.label}: {spell_type(type, exact=True)}" if type else value.label)
    op = value.op
    if isinstance(value, Argument):
        return [heading, f"A block argument of {literal(op.name)}."]
    if op.broken:
        return [heading, "Defined by an op that could not be read."]
    index = op.results.index(value)
    signature = table.signature(op.name)
    if signature and len(signature.results) == len(op.results):
        result = f"Result {literal(signature.results[index].name)}"
    else:
        result = f"Result {index + 1} of the {len(op.results)}" if len(op.results) > 1 else "The result"
    return [heading, f"{result} of {literal(op.name)}."]
