"""The legacy form of an op that differs only in names, which the generated table has."""

from collections.abc import Collection
from typing import Any

from pirls.dialects.signatures import Port
from pirls.formats.pdmodel.lowering import Lowering, Slot, lowers
from pirls.formats.pdmodel.model import LegacySignature, legacy_signature, legacy_types
from pirls.formats.written import Unfaithful
from pirls.ir.operations import Operation, Value

_NOT_COMPUTED = ("place", "name")


def regular(names: str) -> None:
    @lowers(names)
    def lower(lowering: Lowering, op: Operation) -> None:
        emit_regular(lowering, op)


def emit_regular(
    lowering: Lowering, op: Operation, type: str = "", handled: Collection[str] = (), /, **given: Any
) -> None:
    """The `given` inputs and attributes go over the table's, and the `handled` parts of the op are left out.

    Nothing else is dropped: a part that has no place in the legacy op must be at its default.
    """
    type = type or legacy_types()[op.name]
    legacy, signature = legacy_signature(type), lowering.form(op).signature
    parts: dict[str, Any] = {}
    for port, value in zip(signature.operands, op.operands, strict=True):
        if value is None or port.name in handled:
            continue
        name = _named(port.name, legacy, legacy.attributes if port.constant else legacy.inputs)
        if name and not port.constant:
            parts[name] = value
        elif name and (constant := lowering.constant(value)) is not None:
            parts[name] = (
                constant[0] if port.constant == "scalar" and isinstance(constant, tuple) else constant
            )
        else:
            parts |= _computed(lowering, port, value, legacy)
    for spec in signature.attributes:
        if spec.name in handled or spec.name in _NOT_COMPUTED:
            continue
        if name := _named(spec.name, legacy, legacy.attributes):
            parts.setdefault(name, op.plain(spec.name))
        elif op.plain(spec.name) != spec.default:
            raise Unfaithful(f"sets `{spec.name}`, which the legacy op `{type}` lacks", spec.name)
    for port, result in zip(signature.results, op.results, strict=True):
        if name := _named(port.name, legacy, legacy.outputs):
            parts[name] = result
        elif result.uses:
            raise Unfaithful(f"gives `{port.name}`, which the legacy op `{type}` does not")
    lowering.emit(type, **parts | given)


def _named(name: str, legacy: LegacySignature, among: Collection[str]) -> str | None:
    return next((each for each in (legacy.names.get(name), name) if each in among), None)


def _computed(lowering: Lowering, port: Port, value: Value, legacy: LegacySignature) -> dict[str, Slot]:
    """A constant operand that is known only when the program runs. Sizes go as int32."""
    is_list = value.op.name == "builtin.combine"
    for slot in legacy.slots.get(port.name, ()):
        if slot in legacy.inputs and ("duplicable" in legacy.inputs[slot]) == is_list:
            variables = lowering.variables(value)
            return {slot: [lowering.cast(v, "int32") if v.dtype == "int64" else v for v in variables]}
    raise Unfaithful(f"has a computed `{port.name}`, which the legacy op cannot take", port.name)
