"""Named sizes in hover and hints, and wherever else they must look the same."""

import pytest

import pirls
from pirls.analysis.sizes.symbolic import respelled
from pirls.base.spans import Span
from pirls.documents.document import Document
from pirls.ide import sizes
from pirls.ide.description import as_markdown
from pirls.ide.hints import hints_in
from pirls.ide.hover import hover_at
from pirls.ide.model_view import graph_data, summary_data
from pirls.lint.rules.sizes import NO_SIZE_WORKS

ROWS, FLAT, FOUND = "tensor<-1x-1xf32>", "tensor<-1xf32>", "tensor<-1x1xi64>"
INPUT = f'(%x) = "pd_op.data" () {{dtype:float32,name:"x",place:Place(cpu),shape:[-1,-1]}} : () -> {ROWS}'
FLATTEN = f'(%flat) = "pd_op.flatten" (%x) {{start_axis:0,stop_axis:1}} : ({ROWS}) -> {FLAT}'
MODEL = f"""{{
{INPUT}
{FLATTEN}
(%to) = "pd_op.full_int_array" () {{dtype:int64,place:Place(cpu),value:[-1,4]}} : () -> tensor<2xi64>
(%fours) = "pd_op.reshape" (%flat, %to) {{}} : ({FLAT}, tensor<2xi64>) -> tensor<-1x4xf32>
(%found) = "pd_op.nonzero" (%flat) {{}} : ({FLAT}) -> {FOUND}
(%a) = "pd_op.fetch" (%fours) {{col:0,name:"a"}} : (tensor<-1x4xf32>) -> tensor<-1x4xf32>
(%b) = "pd_op.fetch" (%found) {{col:1,name:"b"}} : ({FOUND}) -> {FOUND}
}}"""
PRINTED = " { (shape[S0, S1], data[NULL]) }"
RULE = "N*D must be a multiple of 4"


def hover(document, line):
    return as_markdown(hover_at(document, line, 2).description)


def hints(text):
    return [hint.label[2:] for hint in hints_in(Document(text), Span(0, 0, 99, 0)) if hint.kind == "type"]


def test_hints_have_names_and_expressions():
    assert hints(MODEL)[:5] == ["f32[N, D]", "f32[N*D]", "i64[2]", "f32[(N*D)/4, 4]", "i64[?, 1]"]


def test_hover_tells_names_rules_and_causes():
    document = Document(MODEL)
    assert "- `N*D` must be a multiple of 4; set by `pd_op.reshape` on line 5" in hover(document, 1)
    assert "Sizes: `[N*D]`, where the input `x` is `[N, D]`." in hover(document, 2)
    assert "Sizes" not in hover(document, 3)
    assert "Dim 0 depends on the data, because of `pd_op.nonzero` on line 6." in hover(document, 5)


def test_hover_in_json_has_them_too():
    text = pirls.dumps(pirls.loads(MODEL), to="json")
    found = hover_at(Document(text), 0, text.index('"%":1') + 4)
    assert "multiple of 4; set by `pd_op.reshape` on line 1, column " in as_markdown(found.description)


def test_hover_does_not_wait_for_the_sizes_of_a_large_program(monkeypatch):
    monkeypatch.setattr(sizes, "_MOST_OPS_AWAITED", 3)
    document = Document(MODEL)
    assert "Sizes" not in hover(document, 2)
    document.sizes(document.source.programs[0])
    assert "`[N*D]`" in hover(document, 2)


def test_a_fragment_with_an_undefined_value_has_no_names():
    assert hints(FLATTEN) == ["f32[?]"]
    assert "Sizes" not in hover(Document(FLATTEN), 0)


@pytest.mark.parametrize("gap", [" ", "\n"])
def test_paddles_own_shapes_are_shown(gap):
    text = f"{{\n{INPUT}{PRINTED}\n{FLATTEN}{gap}{{ (shape[Mul(S7, S1)], data[NULL]) }}\t(op_2)\n}}"
    assert hints(text) == ["f32[S0, S1]", "f32[S1*S7]"]
    assert "Paddle's symbolic shape: `[S1*S7]`" in hover(Document(text), 2)


def test_paddles_shapes_follow_a_region_and_pair_with_results():
    shapes = "{ (shape[S3], data[NULL], shape[S4], data[NULL]), () , (shape[1], data[S0]) }"
    text = f"""(%v, %w, %n) = "cinn_op.group" () -> vec[{FLAT},{FLAT}], {FLAT}, tensor<1xi64> {{
    () = "cf.yield" () {{}} : () -> {{ }}
    }} {shapes}"""
    assert hints(text) == ["(f32[S3], f32[S4])"]


def test_other_values_and_rules_take_paddles_names():
    text = MODEL.replace(INPUT, INPUT + PRINTED)
    assert hints(text)[1] == "f32[S0*S1]"
    assert "`S0*S1` must be" in hover(Document(text), 1)


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        ("Add(S0, -S1, 2)", "S0+2-S1"),
        ("Mul(S0, 1 / (4))", "⌊S0/4⌋"),
        ("Add(Div(Add(S2, -1), 2), 1)", "⌈S2/2⌉"),
        ("Broadcast(S0, S1)", "max(S0,S1)"),
        ("Abs(S0)", "Abs(S0)"),
        ("Div(1, 0)", "Div(1, 0)"),
        ("Mul(S0,", "Mul(S0,"),
    ],
)
def test_paddles_dims_are_respelled_or_kept(printed, shown):
    assert respelled(printed) == shown


def test_the_model_view_has_shapes_and_rules():
    document = Document(MODEL)
    [program] = document.source.programs
    assert "[N*D]" in [label for *_, label in graph_data(document, program)["edges"]]
    summary = summary_data(document, program)
    assert [(rule["text"], rule["node"]) for rule in summary["size_rules"]] == [(RULE, "pd_op.reshape#0")]
    assert summary["outputs"][1]["spelled"] == "[?, 1]"
    assert summary["outputs"][1]["remarks"] == (
        "dim 0 depends on the data, because of `pd_op.nonzero` on line 6",
    )


def test_info_has_python_that_can_be_evaluated():
    found = pirls.info(pirls.loads(MODEL))
    [rule] = found["size_rules"]
    assert (rule["text"], rule["line"], len(rule)) == (RULE, 5, 3)
    assert [eval(rule["holds"], {"N": 2, "D": size}) for size in (5, 6)] == [False, True]
    fours, indexes = (port["sizes"] for port in found["outputs"])
    assert (eval(fours[0], {"N": 2, "D": 6}), indexes) == (3, [None, 1])


def test_info_follows_a_given_shape():
    found = pirls.info(pirls.loads(MODEL), shape={"x": [-1, 2]})
    assert [(rule["text"], rule["line"]) for rule in found["size_rules"]] == [("N must be even", 5)]


def test_a_model_that_never_runs_has_a_rule_that_never_holds():
    fetch = '(%o) = "pd_op.fetch" (%y) {col:0,name:"o"} : (tensor<4x4xf32>) -> tensor<4x4xf32>'
    rules = pirls.info(pirls.loads(f"{{\n{NO_SIZE_WORKS.failing}\n{fetch}\n}}"))["size_rules"]
    assert "False" in [rule["holds"] for rule in rules]


def test_a_values_sizes_follow_each_edit():
    program = pirls.loads(MODEL)
    x = program.inputs["x"]
    assert (x.sizes, x.shape) == (["N", "D"], (-1, -1))
    turn = program.insert("transpose", [x], {"perm": [1, 0]})
    assert turn.results[0].sizes == ["D", "N"]
    turn.set_attribute("perm", [0, 1])
    assert turn.results[0].sizes == ["N", "D"]
