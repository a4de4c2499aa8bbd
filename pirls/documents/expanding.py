"""Expands short ops, and full ops that lack their types, with the builder behind `program.insert`."""

from collections.abc import Iterator, Mapping
from itertools import chain, count
from typing import Any, NamedTuple

from pirls.analysis.facts import facts_of
from pirls.base.findings import Error
from pirls.base.spans import Edit, Span
from pirls.base.wording import counted, shortened
from pirls.dialects.roles import FETCH, PARAMETER
from pirls.ir.operations import Operation, Unresolved, Value, best_type
from pirls.ir.source import Source
from pirls.ir.types import Vector
from pirls.lint.checker import fact_problems
from pirls.text.linking.linker import Unit
from pirls.text.parsing.short_ops import Use
from pirls.text.parsing.statements import Statement, code_of, comments_in
from pirls.text.printer import INDENT, print_op
from pirls.text.source import TextSource
from pirls.transform.building import Builder, full_name, next_column, parameter_op, tensor_type

# The builder's advice is for Python.
_REWORDED = {
    "give them as `types`": "write the op in full, with its types",
    "in a mapping after the operands": "by name, as `name=value`",
    "True or False": "true or false",
}


class Expansions(NamedTuple):
    edits: dict[Statement, Edit]
    obstacles: dict[Statement, str]  # why the others cannot be expanded
    braces: list[Edit]  # and indentation, for a file that has none

    def all_edits(self) -> list[Edit]:
        margin = "\n" + INDENT * bool(self.braces)
        return [*self.braces, *(Edit(span, text.replace("\n", margin)) for span, text in self.edits.values())]


def expansions(source: Source) -> Expansions:
    found = Expansions({}, {}, [])
    if not isinstance(source, TextSource):
        return found
    for unit in source.units:
        if not (statements := unit.short_ops()):
            continue
        expander = _Expander(unit)
        for statement in statements:
            try:
                found.edits[statement] = _edit(source, statement, expander.lines(statement))
            except Error as error:
                message = str(error)
                for old, new in _REWORDED.items():
                    message = message.replace(old, new)
                found.obstacles[statement] = message
        is_excerpt = unit.program.scope.unresolved and not unit.first.details.call
        if found.edits and not (unit.bounds.opened or is_excerpt or unit.blamed):
            found.braces.extend(_braces(source, unit))
    return found


def _edit(source: TextSource, statement: Statement, lines: list[str]) -> Edit:
    """The comment at the end stays where it is. Those inside a wrapped op go above it."""
    code = code_of(statement.text)
    margin = "\n" + code[: statement.indent]
    return Edit(source.span(statement, (statement.indent, len(code))), margin.join(comments_in(code) + lines))


def _braces(source: TextSource, unit: Unit) -> list[Edit]:
    first, last = unit.first.line, unit.last.end_line - 1
    end = len(source.lines[last])
    later = [each.line for each in source.statements if first < each.line <= last and each.text.strip()]
    return [
        Edit(Span(first, 0, first, 0), "{\n" + INDENT),
        *(Edit(Span(line, 0, line, 0), INDENT) for line in later),
        Edit(Span(last, end, last, end), "\n}"),
    ]


class _Expander:
    """Takes a program's short ops in order. The program stays as it is."""

    def __init__(self, unit: Unit) -> None:
        self._unit, self._table = unit, unit.table
        self._built: dict[Value, Value] = {}  # for each result of a short op
        self._fetches = {unit.statements[op].line: op for op in unit.program.block.ops if op.name == FETCH}
        self._taken = {*unit.program.scope.definitions, *unit.program.scope.unresolved}

    def lines(self, statement: Statement) -> list[str]:
        """The lines that a short op expands to. Raises `Error`."""
        written, call = statement.op, statement.details.call
        assert written
        values = {value.name: self._operand(value) for value in written.operands if value}
        named: Mapping[str, Any] = written.attributes
        operands = [value and values[value.name] for value in written.operands]
        if call:
            operands = _with_values(call.operands, values)
            named = {key: _with_values(given, values) for key, given in call.named.items()}
        # An input is called as its value, and an output as its value or else as what it reads.
        stem = next((value.label[1:] for value in (*written.results, *values.values())), "op")
        builder = Builder(self._table, (f"%{stem}" for _ in count()))
        name = full_name(written.name, self._table)
        if name == FETCH:
            named = {"name": stem, "col": self._column(statement.line), **named}
        elif name == "pd_op.data":
            named = {"name": stem, "dtype": "float32", **named}
        op = self._build(builder, name, operands, named, stem)
        for problem in fact_problems(facts_of(op), self._table):
            if problem.severity == "error":
                raise Error(problem.message)
        results = op.results
        if len(written.results) > len(results) == 1 and isinstance(results[0].type, Vector):
            results = builder.op("builtin.split", results, {}).results
        if len(written.results) > len(results):
            raise Error(f"`{op.name}` has {counted(len(results), 'result')}, not {len(written.results)}")
        self._built.update(zip(written.results, results, strict=False))
        self._name(builder.ops, op, dict(zip(results, statement.results, strict=False)), stem)
        if op.name == FETCH:
            self._fetches[statement.line] = op
        return [print_op(each, self._unit.program, self._table) for each in builder.ops]

    def _column(self, line: int) -> int:
        """A fetch's column: if it is free, the one after those above, so the order of expanding is moot."""
        column = next_column(op for at, op in self._fetches.items() if at < line)
        is_taken = any(op.plain("col") == column for op in self._fetches.values())
        return next_column(self._fetches.values()) if is_taken else column

    def _operand(self, value: Value) -> Value:
        if isinstance(value, Unresolved):
            raise Error(f"{shortened(value.label)} is not defined before this line")
        if value not in self._built and best_type(value) is None:
            raise Error(f"this op can be expanded once {shortened(value.label)} has a type")
        return self._built.get(value, value)

    def _build(
        self, builder: Builder, name: str, operands: list[Any], named: Mapping[str, Any], stem: str
    ) -> Operation:
        if name == PARAMETER:
            op = self._parameter(operands, named, stem)
        elif name == "cf.yield" and not named and all(isinstance(each, Value) for each in operands):
            op = Operation(name)
            op.operands = operands
        else:
            return builder.op(name, operands, named)
        builder.ops.append(op)
        return op

    def _parameter(self, operands: list[Any], named: Mapping[str, Any], stem: str) -> Operation:
        if operands or "shape" not in named or named.keys() - {"shape", "dtype", "name"}:
            raise Error("write a parameter as `parameter(shape=[4, 8])`, with `dtype` and `name` if need be")
        type = tensor_type(named.get("dtype", "float32"), named["shape"])
        if min(type.dims, default=0) < 0:
            raise Error("a parameter's `shape` cannot have a dynamic dim")
        return parameter_op(named.get("name", stem), type, stem, self._table)

    def _name(self, ops: list[Operation], op: Operation, given: Mapping[Value, str], stem: str) -> None:
        """A value that the line does not name is called after its part in the op, as `%y_shape`."""
        signature = self._table.signature(op.name)
        parts: dict[Value | None, str] = {}
        for values, ports in (
            ((op.operands, signature.operands), (op.results, signature.results)) if signature else ()
        ):
            parts.update((value, port.name) for value, port in zip(values, ports, strict=False))
        for value in (value for each in ops for value in each.results):
            value.name = given.get(value) or self._unused(f"%{stem}_{parts.get(value, 'part')}")

    def _unused(self, wanted: str) -> str:
        names: Iterator[str] = chain([wanted], (f"{wanted}_{number}" for number in count(2)))
        name = next(name for name in names if name not in self._taken)
        self._taken.add(name)
        return name


def _with_values(given: Any, values: Mapping[Any, Value]) -> Any:
    if isinstance(given, Use):
        return values[given.name]
    return [_with_values(each, values) for each in given] if isinstance(given, list) else given
