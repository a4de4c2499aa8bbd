from pathlib import Path

import pytest

from pirls.base.spans import Span
from pirls.documents.document import Document
from pirls.ide.hints import hints_in
from pirls.ide.outline import folds, outline
from pirls.ide.pass_diffs import changing_runs

EXAMPLES = Path(__file__).parents[2] / "examples"
PARAMETER = '(%w{0}) = "builtin.parameter" () {{parameter_name:"fc.w_{0}"}} : () -> tensor<3xf32>\n'


def hints(text):
    """Each with the value that it follows."""
    document = Document(text)
    source = document.source
    found = [hint for hint in hints_in(document, Span(0, 0, 99, 0)) if hint.kind != "name"]
    return ["%" + source.lines[hint.line][: hint.column].split("%")[-1] + hint.label for hint in found]


@pytest.mark.parametrize(
    ("type", "hint"),
    [
        ("tensor<-1x3xf32>", "f32[?, 3]"),
        ("tensor<i64>", "i64[]"),
        ("vec[tensor<2xb>,tensor<2xb>]", "2 of bool[2]"),
        ("vec[tensor<2xb>,tensor<3xb>]", "(bool[2], bool[3])"),
    ],
)
def test_a_result_has_its_shape_beside_it(type, hint):
    assert hints(f'(%a) = "x.a" () {{}} : () -> {type}') == [f"%a: {hint}"]


def test_unused_results_among_several_have_no_hint():
    text = '(%a, %b) = "x.a" () {} : () -> tensor<1xf32>, tensor<2xf32>\n'
    assert hints(text) == ["%a: f32[1]"]
    assert hints(text + '() = "x.b" (%b) {} : (tensor<2xf32>) ->') == ["%b: f32[2]"]


def test_a_parameter_is_named_where_it_is_used():
    text = PARAMETER.format(0) + '() = "x.b" (%w0, %lost) {} : (tensor<3xf32>, tensor<3xf32>) ->'
    assert hints(text) == ["%w0: f32[3]", "%w0= fc.w_0"]


@pytest.mark.parametrize(("count", "kind"), [(7, "region"), (8, "parameters")])
def test_only_many_parameters_are_offered_for_hiding(count, kind):
    text = "{\n" + "".join(map(PARAMETER.format, range(count))) + "}\n"
    assert (1, count, kind) in folds(Document(text).source)


def test_inputs_and_outputs_come_first_even_by_position():
    symbols = outline(Document((EXAMPLES / "model.pir").read_text(encoding="utf-8")).source)
    assert [symbol.name for symbol in symbols[:3]] == ["Inputs", "Outputs", "Parameters"]
    assert sorted(symbols, key=lambda symbol: symbol.span) == symbols


@pytest.mark.parametrize(
    ("dumps", "names"),
    [
        (
            [("before a", 2), ("after a", 1), ("before b", 1), ("after b", 1)],
            ["a (before)", "a (after its change)", "b (before)", "b (after)"],
        ),
        (
            [("before a", 2), ("before b", 1), ("before c", 1)],
            ["a (before its change)", "b (before)", "c (before)"],
        ),
    ],
)
def test_a_log_leads_with_passes_and_marks_those_that_changed_it(dumps, names):
    document = Document(
        "".join(
            f"IRPrinting on builtin.module {title} pass\n{{\n{''.join(map(PARAMETER.format, range(ops)))}}}\n"
            for title, ops in dumps
        )
    )
    symbols = outline(document.source, changing_runs(document))
    assert [symbol.name for symbol in symbols] == names
    assert [symbol.kind == "change" for symbol in symbols] == ["change" in name for name in names]
