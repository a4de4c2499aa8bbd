"""What people call a program's values."""

from pirls.documents.document import Document
from pirls.ir.editing import values_of
from pirls.ir.operations import Value
from pirls.ir.program import Program


def labels_of(document: Document, program: Program) -> dict[Value, str]:
    """Each value's label in the document's text, or for JSON in the text that `convert` prints."""
    if document.source.form == "text":
        return {value: value.label for op in (program.module, *program.walk()) for value in values_of(op)}
    from pirls.text.printer import printed_names

    return printed_names(program, document.table(program))
