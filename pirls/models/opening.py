"""Opens the model that a user names, for the commands and the API."""

from collections.abc import Callable
from typing import NamedTuple

from pirls.documents.config.configuration import options_for
from pirls.documents.conversion import sole_program
from pirls.documents.decoding import decode
from pirls.documents.document import Document, Options
from pirls.documents.files import STDIN_NAME, model_file, read_stdin, read_text
from pirls.documents.logs.contents import require_readable
from pirls.documents.logs.dump import Dump
from pirls.documents.weights_record import find_record
from pirls.models.binding import weights_file_of
from pirls.models.model import Model
from pirls.weights.stored import WeightsFile


class Opened(NamedTuple):
    document: Document  # of any number of programs
    name: str  # for messages: the file's path, or `STDIN_NAME`
    text: str
    weights: WeightsFile | None = None  # as they were before the text was read, so that no save comes between

    def model(self, selector: str | None = None) -> Model:
        """The only program, or a log's by its number or its pass."""
        from pirls.documents.logs.contents import choose_dump

        dump = choose_dump(self.document, self.name, selector)
        if len(self.document.source.programs) > 1:
            return model_of(self.document, self.name, dump)
        return Model(self.document, dump.program, self.name, self.text, self.weights)

    def sole_model(self) -> Model:
        return Model(
            self.document, sole_program(self.document, self.name), self.name, self.text, self.weights
        )


def untargeted(path: str) -> Options:
    """The configured options, but for the release: that says where a model should run, not what it is."""
    return options_for(path)._replace(paddle=None)


def open_file(path: str, options: Callable[[str], Options] = untargeted, *, stdin: bool = True) -> Opened:
    """Opens a file, a model's folder, or `-` for standard input. `options` gets the file that was found."""
    path = model_file(path)
    is_piped = stdin and path == "-"
    weights = weights_file_of(path)
    text = decode(read_stdin(), STDIN_NAME) if is_piped else read_text(path)
    return Opened(Document(text, options(path)), STDIN_NAME if is_piped else path, text, weights)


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
