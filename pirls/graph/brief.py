"""Prints a program for reading: one short line for an op, and layers as headings. Nothing parses it."""

from collections.abc import Iterator, Sequence

from pirls.analysis.layers import NO_LAYER, layer_path
from pirls.analysis.liveness import holds_weight
from pirls.base.wording import shortened, visible
from pirls.dialects.defaults import default_of
from pirls.dialects.op_table import ANNOTATIONS, BOOKKEEPING, RESULT_ATTRIBUTES, OpTable
from pirls.dialects.placement import original_name
from pirls.dialects.roles import NAMED_OPS, given_name, role_of
from pirls.dialects.spelling import spell_attribute
from pirls.graph.inlining import Inlining, operand_ports, own_name, short_name
from pirls.graph.shapes import Shapes
from pirls.ir.attributes import Attribute
from pirls.ir.operations import Argument, Block, Operation, Unresolved, Value
from pirls.ir.program import Program
from pirls.text.printer import Printer

_INDENT = "  "
_NO_LAYER = f"// {NO_LAYER}"
_LONGEST_ATTRIBUTE = 80
_OF_KERNELS = ("kernel_key", "kernel_name", "op_name")
BOOKKEEPING_NAMES = frozenset((*ANNOTATIONS, *BOOKKEEPING, *RESULT_ATTRIBUTES, *_OF_KERNELS, "place"))
_TOLD_BY_THE_LINE = ("shape", "dtype", "col")  # of an input or an output


def is_bookkeeping(name: str) -> bool:
    return name in BOOKKEEPING_NAMES


def settings(op: Operation, table: OpTable) -> dict[str, str]:
    """The attributes that say what an op computes, where they are not the defaults."""
    name = original_name(op)
    signature = table.signature(name)
    defaults = {spec.name: default_of(name, spec) for spec in signature.attributes} if signature else {}
    told = (NAMED_OPS[name][1], *_TOLD_BY_THE_LINE) if name in NAMED_OPS else ()
    return {
        key: shortened(spell_attribute(attribute), _LONGEST_ATTRIBUTE)
        for key, attribute in op.attributes.items()
        if not (_is_default(attribute, defaults.get(key)) or is_bookkeeping(key) or key in told)
    }


def _is_default(attribute: Attribute, default: Attribute | None) -> bool:
    """Where the catalog has none, what is off or empty counts as one."""
    return attribute is default if default else attribute.value is False or attribute.value in ("", ())


def print_brief(program: Program, table: OpTable, shapes: Shapes) -> str:
    printer = BriefPrinter(program, table, exact=True)
    printer.shapes = shapes
    printer.braced(program.block, "")
    return printer.text()


class BriefPrinter(Printer):
    """Numbers the values as the full text does, so that a number means the same in both."""

    def __init__(self, program: Program, table: OpTable, exact: bool) -> None:
        super().__init__(program, table, exact)
        self.inlining, self.shapes = Inlining(), Shapes()
        paths = {layer_path(op) for op in program.walk()}
        self._outer_layers = {path[:end] for path in paths for end in range(len(path))}
        self._heading = _NO_LAYER if self._outer_layers else ""

    def braced(self, block: Block, indent: str) -> None:
        self._block(block, indent)

    def _block(self, block: Block, indent: str, inputs: Sequence[Value | None] | None = None) -> None:
        for argument in block.arguments:
            self.lines.append(
                visible(f"{indent}{self.name(argument)} = argument : {self.shapes.short(argument)}")
            )
        for op in block.ops:
            self._op(op, indent)

    def _op(self, op: Operation, indent: str) -> None:
        self._values(op.results)  # which numbers them
        if self.inlining.takes(op):
            self.line_of[op] = len(self.lines)
            return
        if (heading := self.heading(op)) != self._heading:
            self._heading = heading
            self.lines += ["", indent + heading] if self.lines else [heading]
        self.line_of[op] = len(self.lines)
        blocks = op.blocks()
        self.lines.append(indent + self.line(op) + (" {" if blocks else ""))
        for block in blocks:
            self._block(block, indent + _INDENT)
            between = "} else {" if op.name == "pd_op.if" else "} {"
            self.lines.append(indent + ("}" if block is blocks[-1] else between))

    def heading(self, op: Operation) -> str:
        """A layer without layers in it, such as `Conv2D`, says little that its ops do not."""
        if not (path := layer_path(op)):
            return _NO_LAYER if self._outer_layers else ""
        return visible(f"// {'/'.join(path if path in self._outer_layers else path[:-1] or path)}")

    def _mention(self, value: Value) -> str:
        is_input = not isinstance(value, Argument | Unresolved) and role_of(value.op) == "input"
        return (is_input and given_name(value.op)) or self.name(value)

    def operand(self, value: Value | None) -> str:
        return self.inlining.spell(value, self._mention)

    def line(self, op: Operation) -> str:
        role = "parameter" if holds_weight(op) else role_of(op)
        if role in ("input", "parameter") and len(op.results) == 1:
            return visible(f"{own_name(op)} = {role} : {self.shapes.short(op.results[0])}")
        arguments = [
            *self._operands(op),
            *(f"{key}={text}" for key, text in settings(op, self.table).items()),
        ]
        call = f"{role or short_name(op)}({', '.join(arguments)})"
        if role == "output" and op.operands and op.operands[0]:
            return visible(f"{given_name(op)} = {call} : {self.shapes.short(op.operands[0])}")
        used = max((n for n, value in enumerate(op.results, 1) if value.uses), default=1)
        results = op.results if op.regions else op.results[:used]
        types = ", ".join(map(self.shapes.short, results))
        return visible(f"{self._values(results)} = {call} : {types}" if results else call)

    def _operands(self, op: Operation) -> Iterator[str]:
        """One that stands for an attribute, or follows a gap, has its name."""
        after_gap = False
        for value, port in zip(op.operands, operand_ports(op, self.table), strict=True):
            if port and value is None:
                after_gap = True
            else:
                yield (f"{port.name}=" if port and (port.constant or after_gap) else "") + self.operand(value)
