"""What Paddle, its logs and people's excerpts hold beyond a model's usual print."""

from pathlib import Path

import pytest

from pirls.base.spans import Span, apply_edits
from pirls.documents.conversion import convert
from pirls.documents.document import Document
from pirls.documents.logs.contents import runs_of
from pirls.ide.rename import CannotRename, rename_at
from pirls.text.edits.formatting import format_edits
from pirls.text.edits.renumbering import renumbering

CASES = Path(__file__).parents[1] / "data" / "cases"
GO = '(%0) = "pd_op.data" () {dtype:bool,name:"go",place:Place(cpu),shape:[]} : () -> tensor<b>\n'
KEYWORDS = ["scope/x:0", "go on", "x[0]", "f(a, b)", "a,b", "a + b", "x.", "x-", "50%", "x@GRAD", "输入", ""]


def case(name):
    return (CASES / name).read_text("utf-8")


def rules(text):
    return [found.rule for found in Document(text).diagnostics()]


def as_text(text, **how):
    return convert(Document(text), "input", to="text", **how).text


@pytest.mark.parametrize("name", ["gha.log", "k8s.log"])
def test_a_log_reads_as_the_program_in_it(name):
    text = case(name)
    bare = "\n".join(line[text.index("{") :] for line in text.split("\n"))
    assert (rules(text), as_text(text)) == (rules(bare), as_text(bare))
    assert not Document(text).source.programs[0].fragment


def test_a_prefix_is_learned_and_forgotten_in_edits():
    document = Document("job a: {\njob a: }")
    document.edit(Span(1, 0, 1, 0), f"job a:     {GO}")
    assert [program.fragment for program in document.source.programs] == [False]
    document.edit(Span(1, 0, 2, 0), "")
    assert [found.rule for found in document.diagnostics()] == ["no-program"]


def test_prose_that_quotes_an_op_is_no_prefix():
    assert rules(f"The op {GO}The op is wrong") == ["no-program"]


def test_a_prefix_on_some_ops_of_a_bare_program_is_an_error():
    assert rules(f"{{\nold {GO}old {GO.replace('%0', '%1')}}}").count("syntax-error") == 2


@pytest.mark.parametrize("keyword", KEYWORDS)
def test_paddle_prints_any_keyword(keyword):
    name = f"%kwarg_{keyword}"
    use = f'(%0) = "my.op" ({name}, {name}, <<NULL VALUE>>) {{}} : (b, b, <<NULL TYPE>>) -> b'
    text = f"{{\n    ^kw:\n        {name} {{}}\n    {use}\n}}\n"
    document = Document(text)
    assert [found for found in document.diagnostics() if found.severity != "hint"] == []
    [argument] = document.source.programs[0].block.arguments
    assert (argument.keyword, len(argument.uses)) == (keyword, 2)
    assert document.source.part_at(3, text.split("\n")[3].rindex(name))[1].key == 1
    assert format_edits(document.source) == []
    assert as_text(text, style="paddle") == text
    assert Document(as_text(text)).source.programs[0].block.arguments[0].keyword == keyword


def test_only_a_keyword_has_an_unusual_name():
    assert "syntax-error" not in rules(case("kwarg.pir"))
    with pytest.raises(CannotRename, match="not a valid name"):
        rename_at(Document(GO), 0, 2, "kwarg_f(x)")


@pytest.mark.parametrize(("keyword", "result"), [("%5", "%0"), ("%0", "%1"), ("%arg_5", "%0")])
def test_renumbering_keeps_a_keyword_and_avoids_its_name(keyword, result):
    text = case("renumber.pir").replace("%5", keyword)
    source = Document(text).source
    assert apply_edits(text, renumbering(source, source.programs[0])[0]) == text.replace("%9", result)


@pytest.mark.parametrize(
    "text",
    [
        case("elided.txt"),
        '(%1) = "builtin.parameter" () {...} : () -> tensor<b>',
        '(%1) = "pd_op.full" () {dtype:float32,place:Place(cpu),shape:[1,...],value:1} : () -> tensor<1xf32>',
        '(%1) = "pd_op.add" (%0, ...) {} : (...) -> tensor<b>',
        '(%1, ...) = "pd_op.batch_norm" ...',
        '(%1) = "builtin.combine" (%0, ...) {} : (...) -> vec[tensor<b>,tensor<b>]',
        '(%1) = "pd_op.if" (%0) {} -> tensor<b> {...} else {...}',
        '(%1) = "pd_op.if" (%0) {} -> tensor<b> {\n ...\n} else {\n () = "cf.yield" (...) {} : (...) ->\n}',
        '(%1, %2) = "pd_op.while" (cond=%0, inputs=%0, %0) {\n^%arg_0 {}, ...\n ...\n}',
    ],
)
def test_nothing_is_missing_where_dots_stand(text):
    assert rules(GO + text) == []


def test_dots_excuse_only_their_own_part():
    assert rules(GO + '(%1) = "pd_op.add" (%0) {...} : (tensor<b>) -> tensor<b>') == ["operand-count"]
    assert rules(GO + '(%1) = "pd_op.softmax" (...) {} : (...) -> tensor<b>') == ["missing-attribute"]


def test_the_trace_of_symbolic_shapes_is_named_and_is_no_program():
    trace = case("shape_log.log")
    [found] = Document(trace).diagnostics()
    assert (found.rule, found.span.line) == ("no-program", 1)
    assert "shape_optimization_pass's trace" in found.message
    log = trace + trace.replace("(op_4_0)", "()").replace("(tensor<-1x4xf32>)", "()") + f"{{\n{GO}}}"
    assert (rules(log), len(Document(log).source.programs)) == ([], 1)


def test_a_mesh_of_2024_is_read_with_its_names():
    text = case("early_dist.txt")
    assert rules(text) == ["undefined-value"]
    assert 'mesh_shape:[3],process_ids:[0,1,2]@{dim_names:["dp"]},dims_mappings:[0,-1]' in as_text(text)
    assert "expected `mesh_shape:`" in Document(text.replace("mesh:", "grid:")).diagnostics()[0].message


def test_a_function_does_not_start_from_another():
    runs = runs_of(Document(case("two_functions.log")).source)
    assert [run.before and run.before.number for run in runs] == [None, 1, None, 3]
