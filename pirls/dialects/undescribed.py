"""The signatures of `builtin` and `cf` ops, which Paddle does not publish."""

from typing import NamedTuple

from pirls.dialects.signatures import AttributeSpec, Port, Signature


class Outline(NamedTuple):
    """What pirls takes for the signature of an op that publishes none."""

    usual: Signature  # with one value where any number may stand
    operand_count: int | None  # None: any number
    result_count: int | None


def _ports(text: str) -> tuple[tuple[Port, ...], int | None]:
    entries = (entry.split(":") for entry in text.replace("...", "").split())
    ports = tuple(Port(name, kind) for name, kind in entries)
    return ports, None if "..." in text else len(ports)


def _outline(name: str, operands: str, attribute: AttributeSpec | None, results: str) -> Outline:
    (taken, operand_count), (given, result_count) = _ports(operands), _ports(results)
    return Outline(
        Signature(name, taken, (attribute,) if attribute else (), given), operand_count, result_count
    )


_PARAMETER_NAME = AttributeSpec("parameter_name", "str")
OUTLINES = {
    row[0]: _outline(*row)
    for row in (
        ("builtin.combine", "x:tensor...", None, "out:tensor[]"),
        ("builtin.constant", "", AttributeSpec("value", ""), "out:tensor"),  # a value of any kind
        ("builtin.parameter", "", _PARAMETER_NAME, "out:tensor"),
        ("builtin.set_parameter", "x:tensor", _PARAMETER_NAME, ""),
        ("builtin.shadow_output", "x:tensor", AttributeSpec("output_name", "str"), ""),
        ("builtin.slice", "x:tensor[]", AttributeSpec("index", "i32"), "out:tensor"),
        ("builtin.split", "x:tensor[]", None, "out:tensor..."),
        ("cf.has_elements", "stack:stack", None, "out:condition"),
        ("cf.stack_create", "", None, "stack:stack inlet:inlet outlet:outlet"),
        ("cf.tuple_pop", "outlet:outlet", None, "out:tensor..."),
        ("cf.tuple_push", "inlet:inlet x:tensor...", None, ""),
        ("cf.yield", "x:tensor...", None, ""),
    )
}


def required_attributes(signature: Signature) -> tuple[AttributeSpec, ...]:
    outline = OUTLINES.get(signature.name)
    return (outline.usual if outline else signature).attributes


def port_counts(signature: Signature) -> tuple[int | None, int | None]:
    """How many operands and results an op has. None means any number, or one that its regions decide."""
    if signature.described:
        return len(signature.operands), len(signature.results)
    outline = OUTLINES.get(signature.name)
    return (outline.operand_count, outline.result_count) if outline else (None, None)
