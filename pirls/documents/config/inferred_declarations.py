"""Drafts declarations from the way that a program uses its own ops."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from pirls.base.wording import shortened
from pirls.dialects.op_table import ANNOTATIONS, OpTable, without_hash
from pirls.dialects.registry import port_kind_of
from pirls.documents.config.declarations import ATTRIBUTE_KINDS, is_declarable
from pirls.documents.document import Document
from pirls.ir import types
from pirls.ir.attributes import Attribute
from pirls.ir.operations import Operation, Value, best_type

USERS_DIALECTS = ("custom_op.", "py_op.", "custom_engine.")
_WIDENING = ("i32", "i64", "f32", "f64")  # each can hold what the text of those before it says
_GUESSED_FROM_TEXT = {"i32": "i64, f32 or f64", "f32": "f64"}


class Draft(NamedTuple):
    toml: str
    warnings: list[str]


class _Inconsistent(Exception):
    """No one declaration fits every use."""


def draft(document: Document, prefix: str = "") -> Draft:
    """Tables for the ops that are not declared yet. `prefix` is `tool.pirls.` for a pyproject.toml."""
    uses: dict[str, list[Operation]] = {}
    tables: dict[str, OpTable] = {}
    for program in document.source.programs:
        for op in program.walk():
            if op.name.startswith(USERS_DIALECTS) and is_declarable(op.name):
                uses.setdefault(without_hash(op.name), []).append(op)
                tables[without_hash(op.name)] = document.table(program)
    sections, warnings = [], []
    for name, ops in uses.items():
        if tables[name].signature(ops[0].name):
            warnings.append(f"{shortened(name)} is declared already, so it is left out")
            continue
        try:
            lines = _entries(ops, tables[name], is_text=document.source.form == "text")
        except _Inconsistent as reason:
            warnings.append(f"{shortened(name)} is left out: its uses have different {reason}")
        else:
            sections.append("\n".join([f"[{prefix}ops.{_quoted(name)}]", *lines, ""]))
    if not uses:
        warnings.append("there is no custom_op, py_op or custom_engine op to declare")
    if any("would print alike" in section for section in sections):
        warnings.append(
            "text does not give the types of numbers; review what is marked `assumed`, or use JSON"
        )
    heading = "# A program does not name an op's inputs and outputs. Rename them as you like.\n"
    return Draft("\n".join([heading, *sections]) if sections else "", warnings)


def _entries(ops: list[Operation], table: OpTable, *, is_text: bool) -> list[str]:
    inputs = _columns([op.operands for op in ops], "x", "numbers of inputs")
    outputs = _columns([op.results for op in ops], "out", "numbers of outputs")
    lines = [_ports("inputs", inputs), _ports("outputs", outputs)]
    if ops[0].name.endswith("_") and (pairs := _inplace_pairs(inputs, outputs)):
        lines.append(f"inplace = {{ {', '.join(pairs)} }}  # assumed from the final `_` and the types")
    implied = {*table.attribute_kinds(ops[0].name), *ANNOTATIONS}
    names = [name for name in ops[0].attributes if name not in implied]
    if any(op.attributes.keys() - implied != set(names) for op in ops):
        raise _Inconsistent("attributes")
    for name in names:
        kind, note = _attribute_kind([op.attributes[name] for op in ops], is_text)
        key = name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _quoted(name)
        lines.append(f'attributes.{key} = "{kind}"' + (f"  # {note}" if note else ""))
    return lines


_Columns = dict[str, list[types.Type | None]]  # for each port, its type in each use; None where left out


def _columns(rows: Sequence[Sequence[Value | None]], stem: str, what: str) -> _Columns:
    if len(set(map(len, rows))) > 1:
        raise _Inconsistent(what)
    columns = [[_type_of(value) for value in column] for column in zip(*rows, strict=True)]
    return {stem + (str(index) if len(columns) > 1 else ""): column for index, column in enumerate(columns)}


def _type_of(value: Value | None) -> types.Type | None:
    type = best_type(value) if value else None
    return None if type is None or type.kind == "null" else type


def _ports(key: str, columns: _Columns) -> str:
    ports = []
    for name, column in columns.items():
        kinds = {_port_kind(type) for type in column if type} or {""}
        if len(kinds) > 1:
            raise _Inconsistent(f"kinds of {key}")
        ports.append(f'"{name}{kinds.pop()}{"?" * (None in column)}"')
    unseen = ", ".join(name for name, column in columns.items() if not any(column))
    return f"{key} = [{', '.join(ports)}]" + (
        f"  # never given, so assumed a tensor: {unseen}" if unseen else ""
    )


def _port_kind(value_type: types.Type) -> str:
    if isinstance(value_type, types.Vector):
        return "".join(map(_port_kind, value_type.elements[:1])) + "[]"
    kind = port_kind_of(value_type)
    return "" if kind in ("", "tensor") else f": {kind}"


def _inplace_pairs(inputs: _Columns, outputs: _Columns) -> list[str]:
    free, pairs = dict(inputs), []
    for output, column in outputs.items():
        if match := next((name for name in free if free[name] == column), None):
            del free[match]
            pairs.append(f'{output} = "{match}"')
    return pairs


def _attribute_kind(values: list[Attribute], is_text: bool) -> tuple[str, str]:
    """The kind, and what had to be assumed."""
    suffix = "[]" if all(value.kind == "array" for value in values) else ""
    kinds = {each.kind for value in values for each in (value.value if suffix else [value])}
    if not kinds:
        return "any", "always an empty list, so the type of its elements is not known"
    if is_text and kinds <= set(_WIDENING):
        kinds = {max(kinds, key=_WIDENING.index)}
    kind = kinds.pop()
    if kinds or kind + suffix not in ATTRIBUTE_KINDS:
        return "any", "no one type fits"
    others = _GUESSED_FROM_TEXT.get(kind) if is_text else None
    return kind + suffix, f"assumed; {others} would print alike" if others else ""


def _quoted(text: str) -> str:
    """JSON's escapes are TOML's too, which also wants one for DEL."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
