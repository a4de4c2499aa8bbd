"""Describes ops, their attributes' names and their values."""

from collections.abc import Iterator, Sequence

from pirls.base.wording import shortened
from pirls.dialects import catalog
from pirls.dialects.defaults import default_of
from pirls.dialects.enumerations import allowed_values
from pirls.dialects.explanations import attribute_explanation, op_explanation
from pirls.dialects.op_table import OpTable
from pirls.dialects.placement import is_kernel, original_name, unlowered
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
from pirls.graph.brief import BOOKKEEPING_NAMES
from pirls.graph.shapes import Shapes
from pirls.ide.description import Code, Description, bullets, literal
from pirls.ir.operations import Argument, Operation, Unresolved, Value, best_type
from pirls.ir.types import DistTensor, Type

_WIDEST_LIST = 32
_MOST_VALUES = 12
# Nearly every op has these, so they tell nothing of one.
_COMMON_INTERFACES = frozenset(
    f"{name}Interface"
    for name in (
        "CacheGradOpSymbolicShape",
        "GetKernelTypeForVar",
        "InferMeta",
        "InferSymbolicShape",
        "OpYamlInfo",
    )
)


def describe_op(name: str, table: OpTable, op: Operation | None = None) -> Description:
    """What an op does and takes. With `op`, that one's operands and results replace the signature."""
    name = original_name(op) if op else name
    signature = table.signature(name)
    described = signature if signature and signature.described else None
    explanation = op_explanation(name)
    description: Description = [explanation] if explanation else []
    if op and not op.broken:
        description.append(Code("text", _spell_use(unlowered(op), described)))
        description += [*_kernel(op), *_resharding(op)]
    else:
        description.append(Code("text", _spell_signature(described) if described else shortened(name, 200)))
    description.append(_origin(name, table))
    if signature is None:
        return description
    if signature.inplace:
        pairs = (f"{literal(result)} overwrites {literal(operand)}" for result, operand in signature.inplace)
        description.append(f"In place: {', '.join(pairs)}.")
    names = (*signature.traits, *signature.interfaces)
    if op and (telling := [name for name in names if name not in _COMMON_INTERFACES]):
        description.append(f"Interfaces: {', '.join(map(_short_name, telling))}.")
    elif names and not op:
        description += ["Interfaces:", bullets(f"{literal(n)}: {interface_meaning(n)}" for n in names)]
    return description


def _kernel(op: Operation) -> Iterator[str]:
    if is_kernel(op):
        key = op.attributes.get("kernel_key")
        chosen = f", chosen for {literal(spell_attribute(key))}" if key else ""
        yield f"Lowered to the kernel {literal(str(op.plain('kernel_name') or op.name))}{chosen}."


def _resharding(op: Operation) -> Iterator[str]:
    """What changes on each axis of the mesh."""
    if op.name != "dist_op.reshard" or not (op.operands and op.operands[0] and op.results):
        return
    before, after = best_type(op.operands[0]), best_type(op.results[0])
    if not (isinstance(before, DistTensor) and isinstance(after, DistTensor)):
        return
    old, new = (spell_attribute(type.dist.value[0]) for type in (before, after))
    changes = [f"It moves from the mesh {literal(old)} to {literal(new)}."] if old != new else []
    was, now = _placements(before), _placements(after)
    for axis in sorted({*was, *now}):
        states = was.get(axis, "replicated"), now.get(axis, "replicated")
        if states[0] != states[1]:
            changes.append(f"Over mesh axis `d{axis}`, it was {states[0]}, and becomes {states[1]}.")
    yield bullets(changes) if changes else "The distribution stays as it is."


def _placements(type: DistTensor) -> dict[int, str]:
    """How a tensor is split or summed over each axis of its mesh."""
    _, mapping, partial = type.dist.value
    split = {over: f"split along axis {axis}" for axis, over in enumerate(mapping) if over >= 0}
    return split | {entry[0]: "partial" for entry in partial if entry}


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
        name + (value.label + (f": {_spell_briefly(value, type)}" if type else "") if value else "none")
        for name, value, type in zip(names[:_MOST_VALUES], values, types, strict=False)
    ]
    if len(values) > len(rows):
        rows.append(f"and {len(values) - len(rows)} more")
    return "\n  " + ",\n  ".join(rows) + "\n" if rows else ""


def _spell_briefly(value: Value, type: Type) -> str:
    is_distributed = isinstance(type, DistTensor) and type is best_type(value)
    return shortened(Shapes().typed(value) if is_distributed else spell_type(type), 100)


def _short_name(interface: str) -> str:
    return interface.removesuffix("Trait").removesuffix("Interface")


def interface_meaning(name: str) -> str:
    """What a trait or an interface says of an op. `name` is that of its class in Paddle."""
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
    is_declared = spec is not None and not catalog.lookup(op_name, table.release)
    is_general = name in BOOKKEEPING_NAMES and name != "place"
    is_paddles = is_general or op_name.startswith(("pd_op.", "onednn_op.", "builtin."))
    taught = teach_attribute(op_name, name) if is_paddles and not is_declared else []
    description += taught
    if is_declared:
        description.append(f"An attribute of {literal(op_name)}, as the project declares it.")
    elif spec:
        description.append(f"An attribute of {literal(op_name)} in Paddle {table.release.name}.")
    elif table.saves_by_signature(op_name) and not is_general:
        description.append(f"Not in the signature of {literal(op_name)} in Paddle {table.release.name}.")
    elif not taught:
        description.append(f"An attribute of {literal(op_name)}.")
    if kind:
        declared = " The signature declares it as a Scalar." if spec and spec.is_scalar else ""
        description.append(f"Kind: {_kind_in_words(kind)}.{declared}")
    return description


def teach_attribute(op_name: str, name: str) -> Description:
    """What it is for, and the values that it takes."""
    sentence, meanings = attribute_explanation(op_name, name)
    description: Description = [sentence] if sentence else []
    values = allowed_values(op_name, name) or meanings
    if listed := [literal(each) + (f": {meanings[each]}" if each in meanings else "") for each in values]:
        description.append(bullets(listed))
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
    signature = table.signature(original_name(op))
    if signature and len(signature.results) == len(op.results):
        result = f"Result {literal(signature.results[index].name)}"
    else:
        result = f"Result {index + 1} of the {len(op.results)}" if len(op.results) > 1 else "The result"
    return [heading, f"{result} of {literal(original_name(op))}."]
