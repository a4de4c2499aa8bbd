"""The fast path gives what the plain reader gives, or declines."""

from pathlib import Path
from random import Random

import pytest

from pirls.ir.problems import NAME
from pirls.serial import source as source_module
from pirls.serial.fast_path import read_one_line
from pirls.serial.source import JsonSource

PAIRS = Path(__file__).parents[1] / "data" / "pairs" / "3.3.1"
PIECES = ["", "", "0", "1", "-", ".5", " ", ",", '"', "\\", "[", "]", "{", "}", "p", '{"%":1},', '"I":[],']
PIECES += ['"O":[],', '"OA":[],', '"A":[],', '"%":2,', '"x":1,', '{"AT":', '","A":[', ',{"#":"']


def summary(text):
    source = JsonSource(text)
    ops = [
        (
            (op.name, [*op.attributes.items()], op.broken, source.locate(op, NAME)),
            [value and (value.name, type(value)) for value in op.operands],
            [(value.name, value.type) for value in op.results],
        )
        for program in source.programs
        for op in program.walk()
    ]
    return source.errors(), [source.assumptions(program) for program in source.programs], ops


@pytest.mark.parametrize("name", ["branches", "strings", "rare"])
def test_it_agrees_with_the_plain_reader(name, monkeypatch):
    random = Random(name)
    original = (PAIRS / f"{name}.json").read_text("utf-8")
    after_brackets = [offset + 1 for offset, c in enumerate(original) if c in "{[,"]
    texts = [original]
    for _ in range(150):
        start = random.choice([random.randrange(len(original)), random.choice(after_brackets)])
        texts.append(original[:start] + random.choice(PIECES) + original[start + random.choice((0, 0, 1)) :])
    assert sum(read_one_line(text) is not None for text in texts) > 30
    quick = list(map(summary, texts))
    monkeypatch.setattr(source_module, "read_one_line", lambda text: None)
    for text, found in zip(texts, quick, strict=True):
        assert found == summary(text), text


def test_space_between_ops_does_not_shift_their_places():
    text = (PAIRS / "lenet.json").read_text("utf-8").replace(',{"#":"1.relu"', ', {"#":"1.relu"')
    source = JsonSource(text)
    relu = next(op for op in source.programs[0].walk() if op.name == "pd_op.relu")
    assert source.locate(relu, NAME).column == text.index('"1.relu"')
