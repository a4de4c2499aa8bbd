"""Rewrites one op for another release, or says why its meaning would not survive."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from pirls.dialects import catalog
from pirls.dialects.compat.changes import OpChange, change_of, name_in
from pirls.dialects.compat.fit import release_of_op
from pirls.dialects.op_table import PARAMETER_RESULT_FLAGS, OpTable
from pirls.dialects.registry import TYPE_KINDS
from pirls.dialects.releases import Release
from pirls.dialects.signatures import AttributeSpec
from pirls.dialects.spelling import spell_attribute
from pirls.ir.attributes import INTEGER_BITS, Attribute, fits, to_f32
from pirls.ir.operations import Attributes, Operation, best_type
from pirls.ir.problems import NAME, Part
from pirls.ir.types import ShapedType

_FLOATS = ("f32", "f64")


class Obstacle(NamedTuple):
    """A reason why an op cannot be moved to another release."""

    reason: str  # follows the op's name
    part: Part = NAME


class Ported(NamedTuple):
    """An op's attributes as another release takes them."""

    attributes: Attributes
    narrowed: list[str]  # the attributes that lost digits


def obstacles(op: Operation, source: Release, target: Release) -> Iterator[Obstacle]:
    """What keeps an op from moving to the target release."""
    paddle = f"Paddle {target.name}"
    source = release_of_op(op, source)
    if name_in(op.name, source, target) is None:
        fate = "is another op" if catalog.lookup(op.name, target) else "does not exist"
        yield Obstacle(f"{fate} in {paddle}")
    elif change := change_of(op.name, source, target):
        if (len(op.operands), len(op.results)) != (len(change.before.operands), len(change.before.results)):
            yield Obstacle(f"does not have the operands and results that it takes in Paddle {source.name}")
        else:
            yield from _port_obstacles(op, change, paddle)
            yield from _attribute_obstacles(op, change, paddle)


def _port_obstacles(op: Operation, change: OpChange, paddle: str) -> Iterator[Obstacle]:
    for port, position in zip(change.after.operands, change.operands.sources, strict=True):
        if not port.optional and (position is None or op.operands[position] is None):
            yield Obstacle(f"needs the operand `{port.name}` in {paddle}")
    for position in change.operands.dropped:
        if op.operands[position] is not None and not change.can_drop_operand(position):
            name = change.before.operands[position].name
            yield Obstacle(f"has no operand `{name}` in {paddle}", Part("operand", position))
    for position in change.results.dropped:
        if op.results[position].uses:
            name = change.before.results[position].name
            yield Obstacle(f"has no result `{name}` in {paddle}, and it is used", Part("result", position))


def _attribute_obstacles(op: Operation, change: OpChange, paddle: str) -> Iterator[Obstacle]:
    for spec in change.added:
        if spec.name not in op.attributes and _neutral(op, change, spec) is None:
            yield Obstacle(f"needs the attribute `{spec.name}` in {paddle}, which has no default")
    for spec in change.dropped:
        held, neutral = op.attributes.get(spec.name), _neutral(op, change, spec)
        if held and held is not neutral:
            usual = f", not {spell_attribute(neutral)}" if neutral else ""
            reason = (
                f"has no attribute `{spec.name}` in {paddle}, and here it is {spell_attribute(held)}{usual}"
            )
            yield Obstacle(reason, Part("attribute", spec.name))
    for old, new in change.kept:
        if old.name in op.attributes and _retyped(op.attributes[old.name], old, new) is None:
            held = op.attributes[old.name]
            reason = (
                f"takes `{new.name}` as {new.kind} in {paddle}, which cannot hold {spell_attribute(held)}"
            )
            yield Obstacle(reason, Part("attribute", old.name))


def ported_attributes(op: Operation, change: OpChange, table: OpTable) -> Ported:
    """The attributes of an op without obstacles: the new signature's in its order, then the others."""
    own = {spec.name: op.attributes.get(spec.name) or _neutral(op, change, spec) for spec in change.added}
    narrowed = []
    for old, new in change.kept:
        if held := op.attributes.get(old.name):
            own[new.name] = moved = _retyped(held, old, new)
            if moved and new.kind.startswith("f32") and repr(moved.plain()) != repr(held.plain()):
                narrowed.append(old.name)
    attributes = {spec.name: value for spec in change.after.attributes if (value := own.get(spec.name))}
    known = {spec.name for spec in (*change.before.attributes, *change.after.attributes)}
    for name, held in op.attributes.items():
        if name not in known:
            attributes[name] = _for_results(held, change) if name in PARAMETER_RESULT_FLAGS else held
    if not table.saves_by_signature(change.after.name):
        attributes = {name: attributes[name] for name in table.in_saving_order(change.after.name, attributes)}
    return Ported(attributes, narrowed)


def _neutral(op: Operation, change: OpChange, spec: AttributeSpec) -> Attribute | None:
    position = change.operand_with_dtype(spec)
    operand = None if position is None else op.operands[position]
    type = best_type(operand) if operand else None
    if isinstance(type, ShapedType) and (element := TYPE_KINDS.get(type.dtype.kind)) and element.dtype:
        return Attribute("dtype", element.dtype)
    return change.neutral_value(spec)


def _for_results(flags: Attribute, change: OpChange) -> Attribute:
    """A list with one flag for each result, rearranged as the results are."""
    if flags.kind != "array" or len(flags.value) != len(change.before.results):
        return flags
    unset = Attribute("bool", False)
    return Attribute(
        "array", tuple(unset if at is None else flags.value[at] for at in change.results.sources)
    )


def _retyped(attribute: Attribute, old: AttributeSpec, new: AttributeSpec) -> Attribute | None:
    return attribute if old.kind == new.kind else _as_kind(attribute, new.kind)


def _as_kind(attribute: Attribute, kind: str) -> Attribute | None:
    """The attribute with its numbers in another kind. None if they do not fit."""
    value = attribute.value
    if attribute.kind == "array" and kind.endswith("[]"):
        elements = tuple(_as_kind(element, kind[:-2]) for element in value)
        return Attribute("array", elements) if all(elements) else None
    if attribute.kind in INTEGER_BITS and kind in INTEGER_BITS:
        return Attribute(kind, value) if fits(kind, value) else None
    if attribute.kind in _FLOATS and kind in _FLOATS:
        number = to_f32(value) if kind == "f32" else value
        survives = math.isinf(number) == math.isinf(value) and (number == 0) == (value == 0)
        return Attribute(kind, number) if survives else None
    return None
