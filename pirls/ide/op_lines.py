"""The line that accepting an op inserts."""

import re
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from pirls.dialects.defaults import default_of
from pirls.dialects.op_table import OpTable
from pirls.dialects.registry import PORT_KINDS, op_form
from pirls.dialects.signatures import AttributeSpec, Port, Signature
from pirls.dialects.spelling import spell_attribute, spell_type
from pirls.dialects.undescribed import OUTLINES
from pirls.ide.candidates import fits
from pirls.ir.attributes import Attribute
from pirls.ir.operations import Value, best_type

# Text that the user is expected to overtype stands between two of these. No spelling holds one.
FIELD = "\0"
# Stands for a value that only the user knows. It is an error until it is replaced.
_BLANK = spell_attribute(Attribute("null", None))
_TYPES = {
    **{port: re.sub("[{}]", "", kind.template) or kind.keyword for port, kind in PORT_KINDS.items()},
    "tensor": "tensor<f32>",
    "stack": "cf.stack",
    "inlet": "cf.inlet",
    "outlet": "cf.outlet",
    "condition": "tensor<b>",
}
_ANY_OP = Signature("", (Port("x", "tensor"),), (), (Port("out", "tensor"),))


class OpLine(NamedTuple):
    results: int
    text: str  # from the op's name on


def field(text: str) -> str:
    return f'"{FIELD}{text[1:-1]}{FIELD}"' if text.startswith('"') else f"{FIELD}{text}{FIELD}"


def as_plain(text: str) -> str:
    return text.replace(FIELD, "")


def as_snippet(text: str) -> str:
    pieces = re.sub(r"[\\$]", r"\\\g<0>", text).split(FIELD)
    for index in range(1, len(pieces), 2):
        pieces[index] = f"${{{index // 2 + 1}:" + pieces[index].replace("}", r"\}") + "}"
    return "".join(pieces)


def initial_value(op_name: str, spec: AttributeSpec) -> str:
    default = default_of(op_name, spec)
    return spell_attribute(default, True, spec.kind) if default else _BLANK


@cache
def _template(name: str, table: OpTable) -> tuple[Signature, str]:
    signature = table.signature(name)
    if not (signature and signature.described):
        signature = OUTLINES[name].usual if name in OUTLINES else _ANY_OP
    specs = sorted(signature.attributes, key=lambda spec: spec.name)
    return signature, ",".join(f"{spec.name}:{field(initial_value(name, spec))}" for spec in specs)


def _usual_type(kind: str) -> str:
    return f"vec[{_usual_type(kind[:-2])}]" if kind.endswith("[]") else _TYPES.get(kind, "tensor<f32>")


class OpLines:
    """Each operand starts as the nearest value that fits it."""

    def __init__(self, table: OpTable, values: Sequence[Value], indent: str) -> None:
        self._table = table
        self._values = [(value.label, type) for value in values if (type := best_type(value))]
        self._indent = indent
        self._nearest: dict[tuple[str, str | None], tuple[str, str] | None] = {}

    def _operand(self, port: Port) -> tuple[str, str]:
        if port.optional:
            return "<<NULL VALUE>>", "<<NULL TYPE>>"
        key = port.kind, port.constant
        if key not in self._nearest:
            fitting = ((name, spell_type(type, True)) for name, type in self._values if fits(port, type))
            self._nearest[key] = next(fitting, None)
        return self._nearest[key] or (f"%{port.name}", _usual_type(port.kind))

    def line(self, name: str) -> OpLine:
        if op_form(name) != "generic":
            return OpLine(1, self._with_regions(name))
        signature, attributes = _template(name, self._table)
        operands = [self._operand(port) for port in signature.operands]
        first = operands[0][1] if operands and operands[0][1].startswith("tensor<") else _TYPES["tensor"]
        results = (first if port.kind == "tensor" else _usual_type(port.kind) for port in signature.results)
        names, types = (", ".join(field(operand[side]) for operand in operands) for side in (0, 1))
        text = f'"{name}" ({names}) {{{attributes}}} : ({types}) -> {", ".join(map(field, results))}'
        return OpLine(len(signature.results), text)

    def _with_regions(self, name: str) -> str:
        value, type = map(field, self._operand(Port("x", "tensor")))
        condition = field(self._operand(Port("cond", "condition"))[0])
        body = [f'    () = "cf.yield" ({value}) {{}} : ({type}) -> ']
        if op_form(name) == "loop":
            lines = [
                f'"{name}" (cond={condition}, inputs={value}) {{',
                f"^{field('%item')} {{}}",
                f'    () = "cf.yield" ({condition}, {field("%item")}) {{}} : (tensor<b>, {type}) -> ',
            ]
        elif name == "pd_op.if":
            lines = [f'"{name}" ({condition}) {{}} -> {type} {{', *body, "} else {", *body]
        else:
            lines = [f'"{name}" ({value}) {{}} -> {type} {{', *body]
        return f"\n{self._indent}".join([*lines, "}"])
