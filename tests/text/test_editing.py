import re
from pathlib import Path
from random import Random

import pytest

from pirls.base.findings import Error
from pirls.base.spans import Span
from pirls.dialects.releases import NEWEST
from pirls.documents.conversion import convert
from pirls.documents.document import Document, Options
from pirls.text.linking.linker import Linker

PAIRS = Path(__file__).parents[1] / "data" / "pairs" / "3.3.1"
OPTIONS = Options(from_paddle=NEWEST)
TYPED = [
    "",
    "",
    "1",
    "%",
    "%3",
    '"',
    "{",
    "}",
    "(",
    ")",
    ",",
    " ",
    "\n",
    "//",
    "x",
    "-",
    "...",
    "\n}\n",
    "卷🙂",
]

NESTED = """\
// pir version=4 trainable=true
{
    (%0) = "pd_op.data" () {dtype:bool,name:"c",place:Place(cpu),shape:[]} : () -> tensor<b>
    (%1) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[]} : () -> tensor<f32>
    (%2) = "pd_op.data" () {dtype:int64,name:"n",place:Place(cpu),shape:[]} : () -> tensor<i64>
    (%3, %4) = "pd_op.while" (cond=%0, inputs=%1, %2) {
    ^%arg_0, %arg_1
        (%5) = "pd_op.while" (cond=%0, inputs=%arg_0) {
        ^%arg_2
            () = "cf.yield" (%0, %arg_2) {} : (tensor<b>, tensor<f32>) ->
        }
        () = "cf.yield" (%0, %5, %arg_1) {} : (tensor<b>, tensor<f32>, tensor<i64>) ->
    }
    (%6) = "pd_op.while" (cond=%0, inputs=%4)
    {
    ^%arg_0
        () = "cf.yield" (%0, %arg_0) {} : (tensor<b>, tensor<i64>) ->
    }
    (%7) = "my.holder" (%6) {a:1} : (tensor<i64>) -> tensor<f32>
    {
        () = "cf.yield" (%3) {} : (tensor<f32>) ->
    }
    (%8) = "pd_op.if" (%0) {} -> tensor<f32> {
        () = "cf.yield" (%7) {} : (tensor<f32>) ->
    } else {
        () = "cf.yield" (%1) {} : (tensor<f32>) ->
    }
    () = "builtin.shadow_output" (%8) {output_name:"out"} : (tensor<f32>) ->
}
"""


def text_of(name):
    if name == "nested":
        return NESTED
    if name == "unclosed":
        return text_of("branches").rstrip("}\n")
    if name == "braceless":
        return text_of("decode_loop").strip("{}\n")
    if name == "elided":
        return text_of("branches").replace("\n", "\n    ...\n", 1)
    if name == "header and CRLF":
        return ("// pir version=4 trainable=true\n" + text_of("branches")).replace("\n", "\r\n")
    if not name.endswith("log"):
        return (PAIRS / f"{name}.pir").read_text("utf-8")
    lines = (PAIRS.parents[1] / "logs" / "cond.log").read_text("utf-8").split("\n")
    prefix = {"log": "", "prefixed log": "41: ", "container log": "08:15:00 stdout F "}[name]
    return "\n".join(prefix + line for line in lines)


def random_edit(random, lines):
    line = random.randrange(len(lines))
    match random.choice(["type", "type", "digit", "digit", "delete", "copy", "paste", "cut"]):
        case "paste":
            start = random.randrange(len(lines))
            pasted = "".join(f"{line}\n" for line in lines[start : start + random.randint(2, 8)])
            column = random.choice((0, 0, len(lines[line]) // 2))
            return Span(line, column, line, column), pasted.replace("\n", random.choice(("\n", "\r\n")))
        case "cut":
            end = min(line + random.randint(1, 8), len(lines) - 1)
            return Span(line, 0, end, random.choice((0, 0, len(lines[end]) // 2))), ""
        case "delete":
            return Span(line, 0, line + 1, 0), ""
        case "copy":
            return Span(line, 0, line, 0), random.choice(lines) + "\n"
        case "digit" if digits := [column for column, c in enumerate(lines[line]) if c.isdigit()]:
            column = random.choice(digits)
            return Span(line, column, line, column + 1), random.choice("0123456789")
    column = random.randint(0, len(lines[line]))
    return Span(line, column, line, min(column + random.choice((0, 1, 4)), len(lines[line]))), random.choice(
        TYPED
    )


def state(document):
    try:
        written = convert(document, "input", to="json").text
    except Error as error:
        written = error.findings
    fragments = [program.fragment for program in document.source.programs]
    return document.diagnostics(), written, fragments, [*map(links, document.source.units)]


def links(unit):
    """By line: where each op is, and the types and users of the values that it defines."""

    def line(op):
        return op and unit.statements[op].line

    def values(op):
        arguments = [each for region in op.regions for block in region.blocks for each in block.arguments]
        return [(line(it.op), it.type, sorted(map(line, it.uses))) for it in (*op.results, *arguments)]

    return [(line(op), line(op.block.op), values(op)) for op in unit.program.walk()]


NAMES = ["branches", "decode_loop", "strings", "lenet", "log", "prefixed log", "container log"]
NAMES += ["nested", "unclosed", "braceless", "elided", "header and CRLF"]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("name", NAMES)
def test_an_edited_document_equals_a_fresh_one(name, seed):
    random = Random(seed)
    document = Document(text_of(name), OPTIONS)
    for _ in range(12):
        before = list(document.source.lines)
        span, text = random_edit(random, before)
        document.edit(span, text)
        assert state(document) == state(Document("\n".join(document.source.lines), OPTIONS, "text")), (
            span,
            text,
        )
        # Undoing most edits keeps the program whole enough for the next to be spliced in.
        if random.random() < 0.6:
            lines = document.source.lines
            end = min(span.end_line, len(before) - 1)
            stop = end + len(lines) - len(before)
            if span.line <= stop < len(lines):
                document.edit(
                    Span(span.line, 0, stop, len(lines[stop])), "\n".join(before[span.line : end + 1])
                )
                assert document.source.lines == before
                assert state(document) == state(Document("\n".join(lines), OPTIONS, "text")), (span, text)


def edit_of_structure(random, lines):
    """A small edit of a brace, the header or an op with regions."""
    shaping = re.compile(r"[{}]\s*(//.*)?$|^\s*\}|// pir|while|holder")
    line = random.choice([index for index, text in enumerate(lines) if shaping.search(text)])
    text = lines[line]
    match random.choice(["append", "indent", "digit", "digit", "type"]):
        case "append":
            return Span(line, len(text), line, len(text)), random.choice((" ", " /", " // IR {", "\n", " x"))
        case "indent":
            return Span(line, 0, line, len(text) - len(text.lstrip())), " " * random.randrange(9)
        case "digit" if digits := [column for column, c in enumerate(text) if c.isdigit()]:
            column = random.choice(digits)
            return Span(line, column, line, column + 1), random.choice("012345678")
    column = random.randint(0, len(text))
    return Span(line, column, line, min(column + random.randrange(2), len(text))), random.choice(TYPED)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["nested", "branches", "train_loop_live", "prefixed log", "unclosed"])
def test_edits_of_structure_equal_a_fresh_document(name, seed):
    random = Random(seed)
    for _ in range(4):
        document = Document(text_of(name), OPTIONS)
        document.diagnostics()
        for _ in range(6):
            choose = random.choice((edit_of_structure, edit_of_structure, edit_of_structure, random_edit))
            edit = choose(random, document.source.lines)
            document.edit(*edit)
            assert state(document) == state(Document("\n".join(document.source.lines), OPTIONS, "text")), edit


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("version=4 trainable=true", "trainable=true  version=4"),
        ("true\n{", "true\n  { // the start"),
        ("} else {", "}else{ // otherwise"),
        ("->\n        }", "->\n} /"),
        ("->\n}", "->\n} // the end"),
        ("inputs=%1, %2) {", "inputs=%1, %2) {\n"),
        ("inputs=%4)", "inputs=%1)"),
        ("inputs=%arg_0)", "inputs=%arg_0,,)"),
        ("(%6) =", "(%9) ="),
        ("{a:1}", "{a:2}"),
        ('if" (%0) {}', 'if" (%1) {'),
        ("-> tensor<f32> {", "-> tensor<i64> {"),
    ],
)
def test_an_edit_that_keeps_the_nesting_keeps_the_program(old, new):
    document = Document(NESTED, OPTIONS)
    programs, _ = document.source.programs, document.diagnostics()
    for text in (NESTED.replace(old, new), NESTED):
        lines, wanted = document.source.lines, text.split("\n")
        line = next(index for index, pair in enumerate(zip(lines, wanted, strict=False)) if len({*pair}) > 1)
        replacement = wanted[line : line + 1 + len(wanted) - len(lines)]
        document.edit(Span(line, 0, line + 1, 0), "".join(f"{each}\n" for each in replacement))
        assert document.source.programs == programs
        assert state(document) == state(Document(text, OPTIONS))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", NAMES)
def test_a_burst_of_edits_equals_a_fresh_document(name, seed):
    random = Random(seed)
    for _ in range(4):
        document = Document(text_of(name), OPTIONS)
        document.diagnostics()
        for _ in range(random.randint(1, 4)):
            lines = document.source.lines
            line = random.choice((0, len(lines) - 1))
            at_an_end = Span(line, 0, line, 0), random.choice([*TYPED, "a title\n", f"{lines[2]}\n"])
            document.edit_lazily(*random.choice((at_an_end, random_edit(random, lines))))
        document.relink()
        assert state(document) == state(Document("\n".join(document.source.lines), OPTIONS, "text"))


def test_a_burst_of_edits_is_linked_once(monkeypatch):
    document = Document(text_of("branches"), OPTIONS)
    linked = []
    monkeypatch.setattr(Linker, "run", lambda linker, real=Linker.run: linked.append(real(linker)))
    for _ in range(3):
        document.edit_lazily(Span(3, 0, 3, 0), "}\n")
        document.edit_lazily(Span(3, 0, 4, 0), "")
    document.relink()
    assert len(linked) == 1


@pytest.mark.parametrize("name", ["branches", "elided", "header and CRLF"])
def test_typing_an_op_never_links_the_program_again(name):
    document = Document(text_of(name), OPTIONS)
    [program] = document.source.programs
    typed = '    (%new) = "pd_op.relu" (%0) {name:"a {",...} : (tensor<4xf32>) -> tensor<4xf32>'
    document.edit(Span(3, 0, 3, 0), "\n")
    for column, character in enumerate(typed):
        document.edit(Span(3, column, 3, column), character)
        assert document.source.programs == [program], typed[: column + 1]


def test_a_brace_in_one_dump_leaves_the_others_alone():
    document = Document(text_of("log"), OPTIONS)
    first, *others = document.source.programs
    line = document.source.units[0].first.line + 2
    document.edit(Span(line, 0, line, 0), "    }\n")
    assert document.source.programs[0] is not first
    assert others
    assert document.source.programs[1:] == others


def test_editing_a_definition_leaves_its_users_alone():
    text = Document(text_of("lenet"), OPTIONS).source
    [unit] = text.units
    value = next(value for op in unit.program.walk() for value in op.results if value.uses)
    line = unit.line_of(value)
    change = text.edit(Span(line, 0, line, 0), " ")
    assert value.op in change.touched
    assert not set(value.uses) & set(change.touched)


@pytest.mark.parametrize("typed", ["// LeNet\n", "\n", "LeNet\n"])
@pytest.mark.parametrize("line", [0, 10_000])
def test_text_around_a_program_leaves_it_linked_and_checked(line, typed, monkeypatch):
    document = Document(text_of("lenet"), OPTIONS)
    before = document.source.programs, document.diagnostics()
    monkeypatch.delattr("pirls.documents.document.Checker")
    document.edit(Span(line, 0, line, 0), typed)
    assert (document.source.programs, document.diagnostics()) == before


def test_a_stray_byte_that_is_typed_is_reported_as_one_that_was_read():
    document = Document(NESTED)
    column = NESTED.split("\n")[2].index('"c"') + 1
    document.edit(Span(2, column, 2, column), "\udce9")
    assert [found.rule for found in document.diagnostics()] == ["invalid-encoding"]
