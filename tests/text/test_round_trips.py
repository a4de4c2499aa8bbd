import json
import re
from pathlib import Path
from random import Random

import pytest

from pirls.dialects.op_table import op_table
from pirls.dialects.registry import ATTRIBUTE_KINDS, TYPE_KINDS
from pirls.dialects.releases import release_named, release_of_version
from pirls.documents.conversion import convert
from pirls.documents.document import Document, Options
from pirls.serial.writer import write_json
from pirls.text.parsing.fast_path import quick_statement
from pirls.text.parsing.statements import parse_statement
from tests.text.random_programs import Generator

PAIRS = Path(__file__).parents[1] / "data" / "pairs"
MODELS = sorted(PAIRS.glob("*/*.json"))
EXPORTS = [path for path in MODELS if not path.stem.endswith("_live")]


def name(path):
    return f"{path.parent.name}/{path.stem}"


def read(path):
    return path.read_bytes().decode()


def converted(text, options=None, **how):
    return convert(Document(text, options), "input", **how).text


@pytest.mark.parametrize("path", MODELS, ids=name)
def test_json_comes_back_from_text(path):
    saved = read(path)
    assert converted(converted(saved, to="text"), to="json", indent=saved.startswith("{\n")) == saved


@pytest.mark.parametrize("path", EXPORTS, ids=name)
def test_the_paddle_style_is_paddles_print(path):
    assert converted(read(path), to="text", style="paddle") == read(path.with_suffix(".pir"))


@pytest.mark.parametrize("path", sorted(PAIRS.glob("*/lenet.json")), ids=name)
def test_paddles_print_becomes_paddles_json(path):
    options = Options(from_paddle=release_named(path.parent.name[:3]))
    assert json.loads(converted(read(path.with_suffix(".pir")), options, to="json")) == json.loads(read(path))


def test_random_programs_come_back_from_text():
    generator = Generator(Random(1))
    for _ in range(300):
        program = generator.program()
        saved = write_json(program, op_table(release_of_version(program.version)))
        text = converted(saved, to="text")
        assert converted(text, to="json") == saved, text
    expected = {f"t_{kind.kind}" for kind in TYPE_KINDS.values() if kind.has_json and kind.kind != "null"}
    expected |= {f"a_{k.kind}" for k in ATTRIBUTE_KINDS.values() if k.has_json and k.kind != "null"}
    assert expected <= generator.kinds


def meaning(statement):
    fields = ("name", "results", "operands", "types", "details")
    return [statement.entries.values, *(getattr(statement, field) for field in fields)]


def test_the_fast_path_agrees_with_the_grammar():
    random = Random(2)
    lines = sorted({line for path in PAIRS.glob("3.3.1/*.pir") for line in read(path).split("\n")})
    taken = 0
    for line in random.choices(lines, k=3000):
        if random.random() < 0.3:
            line = re.sub(r" *([,:=(){}]) *", lambda m: random.choice((m[1], f" {m[1]} ")), line)
        start = random.randint(0, len(line))
        end = start + random.choice((0, 0, 1, 3))
        line = line[:start] + random.choice(["", "", "//", *' ,:"{}[]<>()%x1-.\\']) + line[end:]
        if quick := quick_statement(line):
            taken += 1
            assert meaning(quick) == meaning(parse_statement(line)), line
    assert taken > 500


@pytest.mark.parametrize(
    ("attributes", "type"),
    [
        ('a:"x",b:1,c:"..."', "tensor<0x3xf32>"),
        ('a:"x",c:"",d:[1]', "tensor<-1x007xbf16>"),
        ('c:"vec<",a:["y"]', "vec[tensor<2xi64>,tensor<-1x2xb>]"),
        ('c:"} : () -> ", d:2', "vec[tensor<2xi64>,tensor<f32>]"),
        ('c:"x",d:array[1]', "tensor<999999999999999999xf32>"),
    ],
)
def test_the_fast_path_puts_back_the_strings_and_dims_that_it_cuts_out(attributes, type):
    line = f'(%0) = "my.op" () {{{attributes}}} : () -> {type}'
    assert meaning(quick_statement(line)) == meaning(parse_statement(line))


@pytest.mark.parametrize("type", ["tensor<2xf33>", "tensor<9999999999999999999xf32>", "vec[tensor<2xx>]"])
def test_the_fast_path_leaves_a_bad_type_to_the_grammar(type):
    assert quick_statement(f'(%0) = "my.op" () {{}} : () -> {type}') is None


def test_paddles_strings_are_read_whatever_they_hold():
    random = Random(3)
    for _ in range(300):
        # A comma or a brace after a quote, and a backslash before one, have two readings in Paddle's print.
        string = "".join(random.choices(['"', "a", "\\b", "\n", "卷", " c", "a,", "a:(e)}", "\x1b[0m"], k=4))
        printed = string.replace('"', '\\"')
        document = Document(f'{{\n    () = "my.op" () {{a:"{printed}",b:"x"}} : () -> \n}}\n')
        assert document.diagnostics() == [], printed
        assert next(document.source.programs[0].walk()).attributes["a"].value == string
