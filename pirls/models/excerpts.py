"""One dump of a log as a model of its own, which can be edited while the others stay as they are."""

from pirls.documents.conversion import sole_program
from pirls.documents.document import Document
from pirls.documents.dump import Dump
from pirls.documents.logs.contents import require_readable
from pirls.documents.weights_record import find_record
from pirls.models.model import Model


def model_of(log: Document, path: str, dump: Dump) -> Model:
    require_readable(log, path, dump)
    lines, stop = log.source.lines, dump.lines.stop
    text = "\n".join(lines[dump.lines.start : stop + bool(find_record(lines[stop : stop + 1]))])
    document = Document(text, log.options)
    program = sole_program(document, path)
    program.fragment = dump.program.fragment  # which the lines around it may have told
    model = Model(document, program, path, text)
    model.lines_above = dump.lines.start
    return model
