"""Prints a program as Paddle does, or in the exact style, which adds what that print loses."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from pirls.dialects.descriptors import OpForm
from pirls.dialects.op_table import OpTable
from pirls.dialects.registry import op_form
from pirls.dialects.spelling import (
    exact_string,
    extras,
    spell_attribute,
    spell_name,
    spell_op_name,
    spell_type,
)
from pirls.ir.attributes import from_plain
from pirls.ir.editing import values_of
from pirls.ir.operations import NO_ATTRIBUTES, Argument, Attributes, Block, Operation, Unresolved, Value
from pirls.ir.program import Program
from pirls.ir.types import NULL_TYPE, Type
from pirls.text.parsing.heads import VALUE

INDENT = "    "
_HIDDEN_BY_PADDLE = ("op_callstack", "sym_shape_str")
RENAMED_OPS = {"builtin.get_parameter": "builtin.parameter"}
RENAMED_ATTRIBUTES = {"is_persisable": "persistable", "is_persistable": "persistable"}
_ELISION = "...  // keeps this a fragment: it is incomplete, or its ops have changed since it was printed"
_PLAIN_KEYWORD = re.compile(r"%kwarg_[\w.@]*\w", re.ASCII)


def print_program(program: Program, table: OpTable, *, exact: bool, elided: bool = False) -> str:
    printer = Printer(program, table, exact)
    if exact:
        printer.lines.append(f"// pir version={program.version} trainable={str(program.trainable).lower()}")
    printer.braced(program.block, "")
    if elided:
        printer.lines.insert(-1, INDENT + _ELISION)
    return printer.text()


def print_op(op: Operation, program: Program, table: OpTable) -> str:
    """The line of an op without regions, in which values keep their own names."""
    printer = Printer(program, table, exact=True)
    printer._names = {value: value.label for value in (*op.operands, *op.results) if value}
    printer._op(op, "")
    return printer.lines[0].rstrip()


def printed_names(program: Program, table: OpTable) -> dict[Value, str]:
    """What `print_program` calls each value."""
    printer = _Namer(program, table, exact=True)
    printer.braced(program.block, "")
    return {value: printer.name(value) for op in (program.module, *program.walk()) for value in values_of(op)}


def assumed_loop_attributes(results: int, trainable: bool) -> Attributes:
    """The attributes that a `while` is taken to have, since Paddle prints none."""
    if not (trainable and results):
        return NO_ATTRIBUTES
    return {"stop_gradient": from_plain("bool[]", [False] * results)}


def _type_of(value: Value | None) -> Type:
    return (value and value.type) or NULL_TYPE


def _key(value: Value) -> object:
    return value.name if isinstance(value, Unresolved) else value


def _form(op: Operation) -> OpForm:
    """The form to print an op in. One without its usual regions takes the generic form, which says all."""
    form = op_form(op.name)
    regions = 2 if op.name == "pd_op.if" else 1
    regular = len(op.regions) == regions and all(len(region.blocks) == 1 for region in op.regions)
    return form if regular and (form != "loop" or op.operands) else "generic"


class Printer:
    """Prints ops into `lines`, and names values as it meets them."""

    def __init__(self, program: Program, table: OpTable, exact: bool) -> None:
        self.lines: list[str] = []
        self._trainable = program.trainable
        self._fragment = program.fragment
        self.table = table
        self._exact = exact
        self._names: dict[object, str] = {}
        self._counts: Counter[str] = Counter()
        self.line_of: dict[Operation, int] = {}

    def continue_from(self, other: "Printer", namesakes: Mapping[Value, Value]) -> None:
        """Names each value as `other` named its namesake, and the rest with numbers that it did not use."""
        self._names = {_key(value): other.name(namesake) for value, namesake in namesakes.items()}
        self._counts = other._counts.copy()

    def text(self) -> str:
        return "\n".join(self.lines) + "\n"

    def line(self, op: Operation) -> str:
        """The line of an op that was printed, indented only by the regions around it."""
        return self.lines[self.line_of[op]].removeprefix(INDENT).rstrip(" {")

    def heading(self, op: Operation) -> str:
        """The line that an op stands under, in a style that has headings."""
        return ""

    def braced(self, block: Block, indent: str) -> None:
        self.lines.append(indent + "{")
        self._block(block, indent)
        self.lines.append(indent + "}")

    def _block(self, block: Block, indent: str, inputs: Sequence[Value | None] | None = None) -> None:
        positional = [argument for argument in block.arguments if argument.keyword is None]
        if inputs is not None or (positional and self._exact):
            assumed = dict(zip(positional, map(_type_of, inputs or ()), strict=False))
            self.lines.append(f"{indent}^{', '.join(self._argument(a, assumed.get(a)) for a in positional)}")
        if keywords := [argument for argument in block.arguments if argument.keyword is not None]:
            self.lines.append(f"{indent}{INDENT}^kw:")
            self.lines += [indent + INDENT * 2 + self._argument(argument, None) for argument in keywords]
        for op in block.ops:
            self._op(op, indent + INDENT)

    def _argument(self, argument: Argument, assumed: Type | None) -> str:
        name = self.name(argument)
        lost = []
        if argument.keyword is not None and name != f"%kwarg_{argument.keyword}":
            lost.append(("key", exact_string(argument.keyword)))
        if argument.type and argument.type_is_stated and argument.type is not assumed:
            lost.append(("type", spell_type(argument.type, True)))
        return f"{name} {self._attributes('', argument.attributes)}{extras(lost) if self._exact else ''}"

    def _numbered(self, prefix: str) -> str:
        self._counts[prefix] += 1
        return f"%{prefix}{self._counts[prefix] - 1}"

    def name(self, value: Value | None) -> str:
        if value is None:
            return "<<NULL VALUE>>"
        key = _key(value)
        if key not in self._names:
            self._names[key] = self._new_name(value)
        return self._names[key]

    def _new_name(self, value: Value) -> str:
        if isinstance(value, Unresolved):
            return self._numbered("undefined_")
        if isinstance(value, Argument):
            name = f"%kwarg_{value.keyword}"
            is_readable = re.fullmatch(_PLAIN_KEYWORD if self._exact else VALUE, name)
            return name if value.keyword is not None and is_readable else self._numbered("arg_")
        if value.op.name == "cf.stack_create" and len(value.op.results) == 3:
            return self._numbered(("stack_", "inlet_", "outlet_")[value.op.results.index(value)])
        return self._numbered("")

    def _values(self, values: Iterable[Value | None]) -> str:
        return ", ".join(map(self.name, values))

    def _types(self, types: Iterable[Type]) -> str:
        return ", ".join([spell_type(type, self._exact) for type in types])

    def _types_of(self, values: Sequence[Value | None]) -> str:
        unknown = self._fragment and any(value and value.type is None for value in values)
        return "..." if unknown else self._types(map(_type_of, values))

    def _attributes(self, op_name: str, attributes: Attributes) -> str:
        exact, kinds = self._exact, self.table.attribute_kinds(op_name) if op_name else {}
        if self._fragment and "persistable" not in attributes:
            attributes = {RENAMED_ATTRIBUTES.get(name, name): value for name, value in attributes.items()}
        entries = [
            f"{spell_name(name, exact)}:{spell_attribute(attributes[name], exact, kinds.get(name, ''))}"
            for name in sorted(attributes)
            if exact or name not in _HIDDEN_BY_PADDLE
        ]
        return f"{{{','.join(entries)}}}"

    def _lost(self, op: Operation, form: OpForm) -> str:
        """What the op's line would not say otherwise."""
        if not self._exact:
            return ""
        lost = []
        if form == "loop":
            if dict(op.attributes) != assumed_loop_attributes(len(op.results), self._trainable):
                lost.append(("attributes", self._attributes(op.name, op.attributes)))
            types = list(map(_type_of, op.results))
            if op.types_are_stated and types != list(map(_type_of, op.operands[1:])):
                lost.append(("types", f"[{self._types(types)}]"))
        order = list(op.attributes)
        # A parameter's attributes have fixed places in JSON.
        if op.name != "builtin.parameter" and order != self.table.in_saving_order(op.name, order):
            lost.append(("order", f"[{','.join(map(exact_string, order))}]"))
        if any(len(region.blocks) != 1 for region in op.regions):
            lost.append(("blocks", f"[{','.join(str(len(region.blocks)) for region in op.regions)}]"))
        return f" {extras(lost)}" if lost else ""

    def _op(self, op: Operation, indent: str) -> None:
        self.line_of[op] = len(self.lines)
        form = _form(op) if op.regions else "generic"
        name = RENAMED_OPS.get(op.name, op.name) if self._fragment else op.name
        head = f"{indent}({self._values(op.results)}) = {spell_op_name(name, self._exact)}"
        blocks = op.blocks()
        if form == "loop":
            operands = f"cond={self.name(op.operands[0])}, inputs={self._values(op.operands[1:])}"
            self.lines.append(f"{head} ({operands}){self._lost(op, form)} {{ ")
            self._block(blocks[0], indent, op.operands[1:])
            self.lines.append(indent + "}")
            return
        head += f" ({self._values(op.operands)}) {self._attributes(op.name, op.attributes)}"
        head += self._lost(op, form)
        results = self._types_of(op.results)
        if form == "branch":
            for index, block in enumerate(blocks):
                self.lines.append(indent + "} else {" if index else f"{head} -> {results} {{")
                self._block(block, indent)
            self.lines.append(indent + "}")
            return
        operands = self._types(op.operand_types) if op.operand_types else self._types_of(op.operands)
        self.lines.append(f"{head} : ({operands}) -> {results}")
        for block in blocks:
            self.braced(block, indent)


class _Namer(Printer):
    """Meets the values in the order of printing, without the cost of spelling ops."""

    def _op(self, op: Operation, indent: str) -> None:
        self._values(op.results)
        for block in op.blocks():
            self._block(block, indent)
