import json
import random
from pathlib import Path

import pytest

from pirls.base.spans import Span
from pirls.dialects.op_table import op_table
from pirls.dialects.releases import NEWEST
from pirls.documents.document import Document
from pirls.ir.problems import NAME, Part, Refusal
from pirls.serial.sniff import is_pir
from pirls.serial.source import JsonSource
from pirls.serial.writer import write_json

PAIRS = Path(__file__).parents[1] / "data" / "pairs"
LOOP = (PAIRS / "3.3.1" / "decode_loop.json").read_text(encoding="utf-8")
LENET = (PAIRS / "3.3.1" / "lenet.json").read_text(encoding="utf-8")
JUNK = [None, True, 0, -1, 1.5, 10**400, "", "p", "NULL", "0.t_vec", "\ud800", [], {}, [[]], {"#": "x.y"}]


def under(source, span):
    lines = source.lines[span.line : span.end_line + 1]
    lines[-1] = lines[-1][: span.end_column]
    return "\n".join(lines)[span.column :]


def only_diagnostic(text):
    document = Document(text, form="json")
    (found,) = document.diagnostics()
    return found.rule, under(document.source, found.span), found.message


@pytest.mark.parametrize(
    ("text", "marked", "words"),
    [
        ("", "", "empty"),
        ('{"a":[1,2', "2", "cut short"),
        ('{"a":"b', '"b', "cut short"),
        ('{"a":[1, ]}', ",", "no comma"),
        ('{"a":1,}', ",", "no comma"),
        ('{"a":1 "b":2}', '"b"', "expected `,`"),
        ('{"a":True}', "True", "expected a value"),
        ('{"a":1,b:2}', "b", "double quotes"),
        ('{"a":1 // one\n}', "//", "comments"),
        ('{"a":"c:\\dir"}', "\\d", "backslash"),
        ('{"a":"b\n}', "b", "closing"),
        ('{"a":1}}', "}", "to end"),
        ('{"NaN":"NaN","b":-Infinity}', "-Infinity", "VD"),
        pytest.param('{"a":' + "[" * 200_000, "[", "nested", id="deep"),
        pytest.param('{"a":' + "9" * 5000 + "}", "9", "digits", id="long"),
    ],
)
def test_syntax_error(text, marked, words):
    rule, shown, message = only_diagnostic(text)
    assert (rule, shown) == ("syntax-error", marked)
    assert words in message


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        ('"0.a_i32","D":1', '"0.a_i32","D":"one"', '"one"'),
        ('"NCHW",[],0]', '"NCHW",[]]', '[{"#":"0.t_f32"},[10],"NCHW",[]]'),
        ('"#":"1.conv2d"', '"#":42', "42"),
        ('"A":[0,1,1,', '"A":[0,1,5,', "5"),
        ('"I":[]', '"I":null', "null"),
        ('"magic":"pir"', '"magic":"pri"', '"pri"'),
        ('"version":4', '"version":4,"version":"4"', '"4"'),
        ('"args":[]', '"args":{}', "{}"),
    ],
)
def test_one_fault_costs_one_diagnostic(old, new, marked):
    assert only_diagnostic(LENET.replace(old, new, 1))[:2] == ("invalid-structure", marked)


def test_newer_format_is_a_warning():
    assert only_diagnostic(LENET.replace('"version":4', '"version":5'))[:2] == ("newer-format", "5")


def test_unknown_keys_are_reported_on_conversion():
    source = JsonSource(LENET.replace('"I":[]', '"I":[],"note":77'))
    (found,) = source.assumptions(source.programs[0])
    assert under(source, found.span) == "77"
    assert source.errors() == []


def test_regions_nested_too_deeply():
    op = '{"#":"1.if","A":[],"I":[],"O":[],"regions":[{"blocks":[{"args":[],"ops":['
    text = LENET.replace('"ops":[', '"ops":[' + op * 70 + "]}]}]}" * 70 + ",", 1)
    assert ["nested" in error.message for error in JsonSource(text).errors()] == [True]


@pytest.mark.parametrize(
    "text",
    [LOOP, LENET, "\ufeff" + json.dumps(json.loads(LOOP), indent=2).replace("\n", "\r\n")],
    ids=["loop", "parameters", "bom-crlf"],
)
def test_parts_are_found_where_they_are_located(text):
    source = JsonSource(text)
    for op in source.programs[0].walk():
        parts = [NAME, *(Part("attribute", name) for name in op.attributes)]
        parts += [Part("operand", index) for index in range(len(op.operands))]
        parts += [Part(kind, index) for index in range(len(op.results)) for kind in ("result", "result_type")]
        parts += [Part("argument", a) for r in op.regions for block in r.blocks for a in block.arguments]
        for part in parts:
            span = source.locate(op, part)
            assert source.part_at(span.line, span.column) == (op, part)
            node = source.node_at(span.line, span.column)
            assert json.loads(under(source, node.span)) == source.value_at(node.path)


def test_node_at():
    source = JsonSource('{"a": [1,\n "😀", {"b": 2}]} ')
    assert source.node_at(0, 2) == (("a",), Span(0, 1, 0, 4), True)
    assert source.node_at(1, 12) == (("a", 2, "b"), Span(1, 12, 1, 13), False)
    assert source.node_at(0, 8).path == ("a",)
    assert [source.node_at(*at) for at in ((1, 16), (0, 12), (5, 0))] == [None] * 3
    assert source.value_at(("a", 9)) is None
    assert JsonSource('{"a":').node_at(0, 1) is None


def test_edit_rereads():
    source = JsonSource(LENET[:-1])
    assert source.programs == []
    assert source.edit(Span(3, 0, 3, 0), "}") is None
    assert (source.lines, source.errors()) == ([LENET], [])


def slots(node):
    for key in node if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from slots(node[key])


def mutated(text, chance):
    if chance.random() < 0.25:
        at = chance.randrange(len(text))
        return text[:at] + chance.choice('{}[]",:\\\n\x00-e0') + text[at + chance.randrange(3) :]
    root = json.loads(text)
    for _ in range(chance.randint(1, 3)):
        places = list(slots(root)) or [({}, "")]
        node, key = chance.choice(places[: chance.choice([20, None, None, None])])
        other, other_key = chance.choice(places)
        node[key] = json.loads(json.dumps(chance.choice([*JUNK, *[other[other_key]] * 4] if other else JUNK)))
        if chance.random() < 0.2:
            del node[key]
    return json.dumps(root, indent=chance.choice([None, None, None, 1]))


@pytest.mark.parametrize("name", ["decode_loop", "lenet", "rare"])
def test_mutations_never_raise_and_are_located(name):
    original = (PAIRS / "3.3.1" / f"{name}.json").read_text(encoding="utf-8")
    chance = random.Random(name)
    rules = set()
    for _ in range(150):
        document = Document(mutated(original, chance), form="json")
        source = document.source
        for found in document.diagnostics():
            rules.add(found.rule)
            assert under(source, found.span), found
            assert found.message.isprintable()
        line = chance.randrange(len(source.lines))
        source.part_at(line, chance.randrange(len(source.lines[line]) + 1))
        if not source.errors():
            try:
                written = write_json(source.programs[0], op_table(NEWEST))
            except Refusal:
                continue
            assert write_json(JsonSource(written.encode().decode()).programs[0], op_table(NEWEST)) == written
    assert rules >= {"syntax-error", "invalid-structure"}


def test_sniffing():
    root = json.loads(LENET)
    reordered = json.dumps({"note": [1], "program": root["program"], "base_code": root["base_code"]})
    broken = [LENET[:40], LENET.replace("pir", "", 1), LENET.replace('"', "", 1), LENET.replace("base_", "")]
    assert all(map(is_pir, [LENET, "\ufeff\n" + LENET, reordered, reordered[:500], *broken]))
    others = ["", "{}", "[1]", '{"program":"a.out"}', '{"base_code":"USD"}', '{"a":{"magic":"pir"}}']
    assert not any(map(is_pir, [*others, json.dumps({"model": root}), json.dumps({"program": LENET})]))
