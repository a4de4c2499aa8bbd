"""The operands of the op that is being typed."""

from typing import NamedTuple

from pirls.documents.document import Document
from pirls.ide.cursor import cursor_at
from pirls.ide.ops import spell_port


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
