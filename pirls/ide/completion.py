"""What could be typed at the cursor: completions, and the operands of the op there."""

import re
from collections.abc import Iterator
from itertools import count, islice
from typing import NamedTuple

from pirls.base.spans import Edit, Span
from pirls.dialects.enumerations import allowed_values
from pirls.dialects.pd_op import DTYPES, LAYOUTS, UNDEFINED_DTYPE
from pirls.dialects.registry import TYPE_KINDS
from pirls.dialects.signatures import AttributeSpec
from pirls.dialects.spelling import spell_type
from pirls.documents.document import Document
from pirls.ide import candidates
from pirls.ide.cursor import Cursor, Place, cursor_at
from pirls.ide.op_lines import FIELD, OpLines, field, initial_value
from pirls.ide.ops import spell_port
from pirls.ir.operations import Value, best_type
from pirls.ir.types import compatible
from pirls.text.parsing.short_ops import SHORT_HEAD

_VALUE_NAME = r"[\w@$.#-]*"
_VALUES_OF_KIND = {
    "bool": ("true", "false"),
    "dtype": tuple("Undefined" if dtype == UNDEFINED_DTYPE else dtype for dtype in DTYPES),
    "layout": LAYOUTS,
    "place": ("Place(cpu)", "Place(gpu:0)", "Place(gpu_pinned)", "Place(xpu:0)", "Place(undefined:0)"),
}
_TYPE_FORMS = {
    **{
        kind.keyword: re.sub("[{}]", FIELD, kind.template)
        for kind in sorted(TYPE_KINDS.values(), key=lambda kind: kind.keyword.rpartition("."))
        if kind.template
    },
    **{name: name for name in ("cf.stack", "cf.inlet", "cf.outlet", "<<NULL TYPE>>")},
}


class Item(NamedTuple):
    label: str
    text: str  # may hold fields; see op_lines
    detail: str = ""
    also: Edit | None = None


class Completions(NamedTuple):
    place: Place
    span: Span  # what each item replaces
    items: list[Item]  # best first
    lead: str = ""  # what the span holds before the start of a label


def completions_at(document: Document, line: int, column: int) -> Completions | None:
    cursor = cursor_at(document, line, column)
    if expansion := _expansion(document, line, column):
        return expansion
    return _COMPLETERS[cursor.place](cursor) if cursor else None


def _expansion(document: Document, line: int, column: int) -> Completions | None:
    """The full line that would replace a short op, if the cursor is at the end of one."""
    if document.source.form != "text":
        return None
    statement, _ = document.source.offset_at(line, column)
    edit = document.expansions().edits.get(statement) if statement.details.is_short else None
    if not edit or not edit.span.line == line == edit.span.end_line:
        return None
    text = document.source.lines[line]
    if column < edit.span.end_column or text[edit.span.end_column : column].strip():
        return None
    span = edit.span._replace(end_column=column)
    item = Item(f"Expand {statement.name}", edit.text, edit.text.rpartition(" : ")[2])
    return Completions("short op", span, [item], text[span.column : column])


def _ending(pattern: str, text: str) -> str:
    match = re.search(f"(?:{pattern})$", text)
    return match[0] if match else ""


def _fresh_names(cursor: Cursor) -> Iterator[str]:
    module = candidates.module_at(cursor)
    scope = cursor.source.unit_of(module).program.scope if module else None
    for number in count(len(scope.definitions) if scope else 0):
        name = f"%{number}"
        if not scope or (name not in scope.definitions and name not in scope.unresolved):
            yield name


def _ops(cursor: Cursor) -> Completions:
    lead = '"' if cursor.typed.startswith('"') else ""
    span = cursor.around(cursor.typed, r'[\w.]*"?' if lead or cursor.typed else r'(?:"[\w.]*")?')
    names = sorted(cursor.table.names(), key=lambda name: ("_grad" in name, name.startswith("onednn"), name))
    text = cursor.source.lines[cursor.line]
    rest = text[span.end_column :].strip()
    if not lead and SHORT_HEAD.match(text) and "->" not in rest:
        return Completions("op", span, [Item(name, name.removeprefix("pd_op.")) for name in names])
    if rest and not rest.startswith("//"):
        return Completions("op", span, [Item(name, f'"{name}"') for name in names], lead)
    head = text[: span.column]
    written = re.search(r"[(%].*=\s*$", head)
    own = re.findall(f"%{_VALUE_NAME}", head)
    results = [*own, *islice(_fresh_names(cursor), 64)]
    lines = OpLines(cursor.table, candidates.nearby(cursor), head[: len(head) - len(head.lstrip())])
    items = []
    for name in names:
        line = lines.line(name)
        assignment = f"({', '.join(results[: line.results])}) = "
        if not written:
            items.append(Item(name, assignment + line.text))
        elif len(own) == line.results and written[0].startswith("("):
            items.append(Item(name, line.text))
        else:
            edit = Edit(Span(cursor.line, written.start(), cursor.line, span.column), assignment)
            items.append(Item(name, line.text, also=edit))
    return Completions("op", span, items, lead)


def _operands(cursor: Cursor) -> Completions:
    typed = _ending(f"%?{_VALUE_NAME}", cursor.typed)
    signature = cursor.table.signature(cursor.op_name)
    ports = signature.operands[cursor.operand : cursor.operand + 1] if signature else ()
    op = cursor.source.statements[cursor.source.index_at(cursor.line)].op
    stated = (op.operand_types or ())[cursor.operand : cursor.operand + 1] if op else ()

    def misfit(value: Value) -> tuple[bool, bool]:
        type = best_type(value)
        return (
            not all(type and compatible(type, expected) for expected in stated),
            not all(candidates.fits(port, type) for port in ports),
        )

    items = []
    for value in sorted(candidates.starting_with(cursor, "%" + typed.removeprefix("%")), key=misfit):
        type = best_type(value)
        items.append(Item(value.label, value.label, spell_type(type) if type else ""))
    if not typed and any(port.optional for port in ports):
        items.append(Item("<<NULL VALUE>>", "<<NULL VALUE>>", "leave this operand out"))
    return Completions("operand", cursor.around(typed, _VALUE_NAME if typed else f"%{_VALUE_NAME}"), items)


def _arguments(cursor: Cursor) -> Completions:
    """The values and the names that could come next among the arguments of a short op."""
    from pirls.transform.building import full_name

    cursor = cursor._replace(op_name=full_name(cursor.op_name, cursor.table))
    if re.search(f"%{_VALUE_NAME}$", cursor.typed):
        return _operands(cursor._replace(operand=re.sub(r"\[[^]]*(?:]|$)", "", cursor.typed).count(",")))
    signature = cursor.table.signature(cursor.op_name)
    typed = re.search(r"(?:^|,)\s*(\w*)$", cursor.typed)
    kinds = {}
    if signature and typed and cursor.typed.count("[") == cursor.typed.count("]"):
        kinds = {port.name: str(port.constant) for port in signature.operands if port.constant}
        kinds |= {spec.name: spec.kind for spec in signature.attributes}
    present = re.findall(r"(\w+)\s*=", cursor.typed + cursor.after)
    items = [Item(name, f"{name}=", kind) for name, kind in kinds.items() if name not in present]
    return Completions("attribute", cursor.around(typed[1] if typed else "", r"\w*"), items)


def _attributes(cursor: Cursor) -> Completions:
    signature = cursor.table.signature(cursor.op_name)
    kinds = cursor.table.attribute_kinds(cursor.op_name)
    on_any_op = cursor.table.attribute_kinds("")
    specs = {spec.name: spec for spec in signature.attributes} if signature else {}
    for name in (*(name for name in kinds if name not in on_any_op), "stop_gradient"):
        specs.setdefault(name, AttributeSpec(name, kinds[name], (False,) if name in on_any_op else None))
    has_value = re.match(r"\w*\s*:(?!\s*\()", cursor.after)
    items = [
        Item(name, name if has_value else f"{name}:{field(initial_value(cursor.op_name, spec))}", spec.kind)
        for name, spec in specs.items()
        if name not in cursor.present
    ]
    return Completions("attribute", cursor.around(_ending(r"\w*", cursor.typed), r"\w*"), items)


def _values(cursor: Cursor) -> Completions:
    kind = cursor.table.attribute_kinds(cursor.op_name).get(cursor.attribute, "")
    if kind == "str":
        lead = '"' if cursor.typed.startswith('"') else ""
        span = cursor.around(cursor.typed, r'\w*"?' if cursor.typed else r'"\w*"')
        allowed = allowed_values(cursor.op_name, cursor.attribute) or ()
        return Completions("value", span, [Item(value, f'"{value}"') for value in allowed], lead)
    typed = _ending(r"\w*(?:\([\w:]*)?", cursor.typed)
    span = cursor.around(typed, r"[\w:]*\)?" if "(" in typed else r"\w*(?:\([\w:]*\))?")
    values = _VALUES_OF_KIND.get(kind.removesuffix("[]") if "[" in cursor.typed else kind, ())
    return Completions("value", span, [Item(value, value) for value in values])


def _types(cursor: Cursor) -> Completions:
    if shape := re.search(r"\w<(?:(?:-?\d+|\?)x)*([a-z]\w*|)$", cursor.typed):
        elements = [
            Item(kind.keyword, kind.keyword, kind.title) for kind in TYPE_KINDS.values() if kind.dtype
        ]
        return Completions("type", cursor.around(shape[1], r"\w*"), elements)
    span = cursor.around(_ending(r"[\w.]*", cursor.typed), r"[\w.]*")
    if re.search(r"<[^>]*$", cursor.typed):
        return Completions("type", span, [])
    op = cursor.source.statements[cursor.source.index_at(cursor.line)].op
    values = [*filter(None, op.operands if op else ()), *candidates.nearby(cursor)]
    seen = islice(dict.fromkeys(filter(None, map(best_type, values))), 20)
    forms = {text: text for text in (spell_type(type, True) for type in seen)} | _TYPE_FORMS
    return Completions("type", span, [Item(label, text) for label, text in forms.items()])


_COMPLETERS = {
    "op": _ops,
    "short op": _arguments,
    "operand": _operands,
    "attribute": _attributes,
    "value": _values,
    "type": _types,
}


class SignatureHelp(NamedTuple):
    label: str
    operands: list[str]  # each a part of the label
    active: int


def signature_help_at(document: Document, line: int, column: int) -> SignatureHelp | None:
    cursor = cursor_at(document, line, column)
    if cursor is None or cursor.place != "operand":
        return None
    signature = cursor.table.signature(cursor.op_name)
    if signature is None or not signature.described:
        return None
    operands = list(map(spell_port, signature.operands))
    results = ", ".join(map(spell_port, signature.results))
    return SignatureHelp(f"{cursor.op_name}({', '.join(operands)}) -> ({results})", operands, cursor.operand)
