import random
import re

import pytest

import pirls
from dev import ROOT
from pirls.base.spans import apply_edits
from pirls.text.edits.formatting import format_edits
from pirls.text.parsing.grammar import QUOTED
from pirls.text.source import TextSource

PRINTS = sorted((ROOT / "tests/data/pairs").glob("*/*.pir"))
SAVED = [path for path in PRINTS if path.with_suffix(".json").exists()]
TIDY = '(%中) = "x.y" () {a:1.50,b:"😀  , x"} : () -> tensor<2xf32>'
MESSY = '( %中 )="x.y"( ){ a : 1.50 , b:"😀  , x" }:( )->tensor<2xf32>'


def formatted(text, lines=None):
    return apply_edits(text, format_edits(TextSource(text), lines))


def name(path):
    return f"{path.parent.name}/{path.stem}"


@pytest.mark.parametrize("path", PRINTS, ids=name)
def test_paddles_print_is_formatted(path):
    assert format_edits(TextSource(path.read_bytes().decode())) == []


@pytest.mark.parametrize("path", SAVED[::4], ids=name)
def test_disturbed_white_space_is_restored(path):
    exact = pirls.dumps(pirls.load(path.with_suffix(".json")), to="text")
    rng = random.Random(name(path))

    def disturb(match):
        return rng.choice([" ", "\t", "   "]) if match[1] and rng.random() < 0.1 else match[0]

    messy = re.sub(rf"{QUOTED}|//.*|@\{{.*|<.*?>|->  |((?m:^) +| )", disturb, exact)
    assert messy != exact
    result = formatted(messy)
    assert result == exact == formatted(result)
    assert pirls.dumps(pirls.loads(result)) == pirls.dumps(pirls.loads(messy))


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_only_white_space_changes(end):
    before = [" {", "// a  note", f"{MESSY}  // why", "  ", "\t} "]
    after = ["{", "    // a  note", f"    {TIDY}  // why", "", "}"]
    assert formatted(end.join(before)) == end.join(after)


def test_a_string_over_several_lines_is_kept():
    string = '"one  \n\t two , \n  three"'
    before = f'{{\n()="x.y"() {{ a: {string} }} : () ->\n}}\n'
    assert formatted(before) == f'{{\n    () = "x.y" () {{a:{string}}} : () ->\n}}\n'


def test_a_log_keeps_what_is_around_its_programs():
    log = "  some  prose \nI0101 10:00:00.1 12 a.cc:3] {{\n{}\n}}\n\t more , prose  \n"
    assert formatted(log.format(MESSY)) == log.format("    " + TIDY)


def test_a_range_leaves_other_lines():
    assert formatted(f" {{\n{MESSY}\n }}", range(1, 2)) == f" {{\n    {TIDY}\n }}"


def test_a_syntax_error_stops_formatting():
    assert format_edits(TextSource(f"{{\n{MESSY}\n(%1) = (\n}}")) == []


def test_a_print_from_before_paddle_3_is_kept():
    assert format_edits(TextSource('{\n (%0) = "x.y" () {} : () -> pd_op.tensor<2xf32>\n}')) == []
