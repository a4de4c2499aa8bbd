"""What is done with each input. Any exception that leaves a target is a find."""

import io
import json
import random
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, get_args

from pirls.base.findings import Error
from pirls.base.spans import apply_edits
from pirls.dialects.releases import RELEASES
from pirls.diffing.comparison import compare
from pirls.documents.conversion import Style, convert
from pirls.documents.decoding import decode
from pirls.documents.document import Document, Options, labels_of
from pirls.documents.fixing import fixed
from pirls.documents.logs.changes import broken_dumps, first_breaking_run, has_changed
from pirls.documents.logs.contents import dumps_of, runs_of
from pirls.documents.shapes import shapes_in
from pirls.documents.summary import summarise
from pirls.graph.dot import as_dot, without_layers
from pirls.graph.picture import picture_of
from pirls.ide.description import as_markdown
from pirls.ide.hover import hover_at
from pirls.models.checking import findings_of
from pirls.models.opening import model_of
from pirls.text.edits.formatting import format_edits, obstacles
from pirls.text.source import TextSource
from pirls.weights.headers import BadWeights, stored_tensors

from .mutation import Mutation, mutated_json, mutated_text

DATA = Path(__file__).resolve().parents[2] / "tests" / "data"
LONGEST_INPUT = 14_000
_NAME = "input"
_HOVERS = 8
_OPS_IN_A_SEED = 12


def program(data: bytes) -> None:
    """Reads text, a log or JSON, and does with it what the commands and the editor do."""
    try:
        text = decode(data, _NAME)
    except Error:
        return
    chance = random.Random(zlib.crc32(data))  # so that an input always does the same
    document = Document(text, Options(paddle=chance.choice([None, *RELEASES])))
    findings_of(document, _NAME)
    _hover(document, chance)
    _write(document, chance)
    if document.source.form == "text":
        _format(text, document.source)
        runs = runs_of(document.source)
        first_breaking_run(runs, broken_dumps(document))
        for run in runs:
            has_changed(document, run)
    if chance.random() < 0.25:  # these take as long as all the rest
        fixed(text, document.options)
        with suppress(Error):
            summarise(document, _NAME)


def _hover(document: Document, chance: random.Random) -> None:
    lines = document.source.lines
    for line in chance.choices(range(len(lines)), k=_HOVERS):
        if hover := hover_at(document, line, chance.randint(0, len(lines[line]))):
            as_markdown(hover.description)


def _write(document: Document, chance: random.Random) -> None:
    for dump in dumps_of(document.source)[:2]:
        labels, shapes = labels_of(document, dump.program), shapes_in(document, dump.program)
        as_dot(without_layers(picture_of(dump.program, document.table(dump.program), labels, shapes), labels))
        with suppress(Error):
            part = model_of(document, _NAME, dump).document()
            convert(part, _NAME, to="text", style=chance.choice(get_args(Style)))
            written = convert(part, _NAME, to="json", paddle=document.options.paddle).text
            for read_back in Document(written).source.programs:
                compare(dump.program, read_back)


def _format(text: str, source: TextSource) -> None:
    if not obstacles(source):
        formatted = apply_edits(text, format_edits(source))
        assert "".join(formatted.split()) == "".join(text.split()), "format changed more than white space"


def weights(data: bytes) -> None:
    with suppress(Error):
        decode(data, _NAME)
    with suppress(BadWeights):
        for tensor in stored_tensors(io.BytesIO(data)):
            assert tensor.end <= len(data), "a tensor ends after its file"


def _text_seeds() -> Iterator[bytes]:
    """Small programs whole, and large ones in pieces."""
    for path in sorted(DATA.glob("pairs/*/*.pir")):
        lines = path.read_bytes().splitlines(keepends=True)
        if path.stat().st_size < LONGEST_INPUT // 2:
            yield b"".join(lines)
        else:
            for start in range(1, len(lines) - _OPS_IN_A_SEED, 8 * _OPS_IN_A_SEED):
                yield b"".join([b"{\n", *lines[start : start + _OPS_IN_A_SEED], b"}\n"])


def _log_seeds() -> Iterator[bytes]:
    return (path.read_bytes() for path in sorted(DATA.glob("logs/*.log")))


def _json_seeds() -> Iterator[bytes]:
    for path in sorted(DATA.glob("pairs/*/*.json")):
        if path.stat().st_size < LONGEST_INPUT:
            yield path.read_bytes()
        else:
            model = json.loads(path.read_bytes())
            del model["program"]["regions"][0]["blocks"][0]["ops"][_OPS_IN_A_SEED:]
            yield json.dumps(model, separators=(",", ":")).encode()


def _weight_seeds() -> Iterator[bytes]:
    """A 2x3 tensor of float32, without LoD and with one level of it."""
    descriptor = bytes.fromhex("0805 1002 1003")
    tensor = bytes(4) + len(descriptor).to_bytes(4, "little") + descriptor + bytes(24)
    plain = bytes(12) + tensor
    yield plain
    yield bytes(4) + (1).to_bytes(8, "little") + (16).to_bytes(8, "little") + bytes(16) + tensor + plain


class Target(NamedTuple):
    run: Callable[[bytes], None]
    seeds: Callable[[], Iterator[bytes]]
    mutation: Mutation | None = None  # beside the fuzzer's own, which know only bytes


TARGETS = {
    "text": Target(program, _text_seeds, mutated_text),
    "log": Target(program, _log_seeds, mutated_text),
    "json": Target(program, _json_seeds, mutated_json),
    "weights": Target(weights, _weight_seeds),
}
