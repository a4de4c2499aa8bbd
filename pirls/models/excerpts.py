"""One dump of a log as a model of its own, which can be edited while the others stay as they are."""

from pirls.documents.conversion import sole_program
from pirls.documents.document import Document
from pirls.documents.dump import Dump
from pirls.documents.logs.contents import require_readable
from pirls.models.model import Model


def model_of(log: Document, path: str, dump: Dump) -> Model:
    require_readable(log, path, dump)
    text = "\n".join(log.source.lines[dump.lines.start : dump.lines.stop])
    document = Document(text, log.options)
    program = sole_program(document, path)
    program.fragment = dump.program.fragment  # which the lines around it may have told
    model = Model(document, program, path, text)
    model.lines_above = dump.lines.start
    return model
