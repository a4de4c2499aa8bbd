from pathlib import Path

import pytest

from pirls.documents.document import Document

PAIRS = Path(__file__).parents[1] / "data" / "pairs" / "3.3.1"
DATA = '(%0) = "my.input" () {} : () -> tensor<4xf32>'
USE = '(%2) = "my.output" (%1) {} : (tensor<4xf32>) -> tensor<4xf32>'


def errors(text):
    return [found for found in Document(text).diagnostics() if found.severity == "error"]


@pytest.mark.parametrize(
    ("line", "blamed", "message"),
    [
        ('(%1) = "my.op" (%0 {} : (f32) -> f32', ":", "expected `,` or `)`"),
        ('(%1) = "my.op" (%0) {a:"x} : (f32) -> f32', '"', "this string has no closing quote"),
        ('(%1) = "my.op" (%0) {a:} : (f32) -> f32', "}", "expected an attribute value"),
        ('(%1) = "my.op" (%0) {a:1,a:2} : (f32) -> f32', "a", "`a` is given twice"),
        ('(%1) = "my.op" (%0) {} : (f32) -> tensor<4xfloat32>', "float32", "did you mean `f32`?"),
        ('(%1) = "my.op" (%0) {} : () -> f32', "(%0)", "1 operand, but 0 operand types"),
        ("(%1) = my.op (%0) {} : (f32) -> f32", "my.op", "needs quotes"),
        ('(%1) = "my.op" (%0) {a:99999999999999999999} : (f32) -> f32', "9" * 20, "does not fit"),
        (
            '(%1) = "pd_op.cast" (%0) {dtype:flaot32} : (f32) -> tensor<4xf32>',
            "flaot32",
            "did you mean `float32`?",
        ),
        ('(%1) = "my.op" (%0) {a:(Int46)1} : (f32) -> f32', "(Int46)", "did you mean `(Int64)`?"),
        ('(%1) = "my.op" () {} : () -> tensor<2xb>@{dims:[9]}', "tensor<2xb>@{dims:[9]}", "tensor<9xb>"),
        ('%1 = "my.op" (%0) {} : (f32) -> f32', "%1", "results go in parentheses: (%1)"),
    ],
)
def test_a_broken_line_gives_one_error_in_plain_words(line, blamed, message):
    (error,) = errors("\n".join(["{", DATA, line, USE, "}"]))
    assert (error.rule, error.span.line) == ("syntax-error", 2)
    assert line[error.span.column : error.span.end_column] == blamed
    assert message in error.message


@pytest.mark.parametrize("name", ["branches", "decode_loop", "pylayer_live"])
def test_a_dropped_brace_gives_one_error_on_its_line(name):
    lines = (PAIRS / f"{name}.pir").read_text("utf-8").split("\n")
    for number, line in enumerate(lines):
        for column in (column for column, c in enumerate(line) if c in "{}"):
            broken = [*lines[:number], line[:column] + line[column + 1 :], *lines[number + 1 :]]
            assert [error.span.line for error in errors("\n".join(broken))] == [number], broken[number]


def test_a_value_is_not_visible_outside_its_region():
    text = f"""{{
        {DATA}
        () = "my.holder" () {{}} : () ->
        {{
            (%1) = "my.input" () {{}} : () -> tensor<4xf32>
        }}
        {USE}
    }}"""
    assert [error.message for error in errors(text)] == [
        "%1 is out of scope: it is defined inside a region of `my.holder`"
    ]


def test_a_print_warns_once_about_each_thing_that_it_lost():
    line = '(%{}) = "my.op" () {{a:0.333333,stop_gradient:[true]}} : () -> f32'
    source = Document("\n".join(["{", line.format(0), line.format(1), "}"])).source
    found = {warning.rule: warning for warning in source.assumptions(source.programs[0])}
    assert set(found) == {"assumed-release", "assumed-attribute-type", "rounded-float"}
    assert "2 floats" in found["rounded-float"].message
    assert found["rounded-float"].span.line == 1


@pytest.mark.parametrize("settings", ["version=4 trainable false", "version=0", "version=4 colour=red"])
def test_a_bad_header_is_refused(settings):
    (error,) = errors(f"// pir {settings}\n{{\n{DATA}\n}}")
    assert (error.span.line, error.rule) == (0, "syntax-error")


def test_a_stray_brace_does_not_split_the_program():
    found = errors("\n".join(["{", f"  {DATA}", "}", "  " + USE.replace("%1", "%0"), "}"]))
    assert [(error.span.line, error.message) for error in found] == [(2, "this `}` closes nothing")]


@pytest.mark.parametrize("name", ["branches", "decode_loop"])
def test_a_stray_brace_is_found_above_regions_too(name):
    lines = (PAIRS / f"{name}.pir").read_text("utf-8").split("\n")
    found = errors("\n".join([*lines[:3], "}", *lines[3:]]))
    assert [(error.span.line, error.message) for error in found] == [(3, "this `}` closes nothing")]


def test_a_release_in_the_header_is_told_from_a_format():
    (error,) = errors(f"// pir version=3.3\n{{\n{DATA}\n}}")
    assert "4 for Paddle 3.3" in error.message


def test_converting_says_what_it_chose_and_what_it_left_out():
    source = Document("\n".join(["// pir version=4", "{", DATA, DATA, "}", '%3 = "my.op" ()'])).source
    found = [(warning.span.line, warning.rule) for warning in source.assumptions(source.programs[0])]
    assert found == [(3, "redefined-value"), (5, "not-saved")]


def test_a_missing_definition_is_not_reported_at_every_use():
    uses = [USE.replace("%2", f"%use_{number}") for number in range(5)]
    messages = [error.message for error in errors("\n".join(["{", *uses, "}"]))]
    assert messages == ["%1 is not defined", "%1 is not defined", "%1 is not defined (and has 2 more uses)"]


@pytest.mark.parametrize("opening", ["{\n", '() = "my.op" () {} : () ->\n{\n', '() = "pd_op.if" (%0 {\r\n'])
def test_absurd_nesting_is_one_error(opening):
    (error,) = errors("{\n" + opening * 20_000 + "}\n" * 20_001)
    assert "nested more than 64 deep" in error.message


def test_many_regions_in_a_row_are_not_nesting():
    branch = '() = "my.op" () {} : () ->\n{\n}\n'
    assert errors("{\n" + branch * 6000 + "}\n") == []


def test_a_fragment_with_an_unreadable_attribute_still_tells_its_assumptions():
    document = Document('(%0) = "pd_op.data" () {dtype:flaot32,shape:[2]} : () -> tensor<0xf32>')
    [program] = document.source.programs
    assert any("assumed empty" in found.message for found in document.assumptions(program))
