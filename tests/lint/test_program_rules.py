"""Fetches, result flags, groups, effects and the attributes that Paddle's passes add."""

import pytest

import pirls
from dev import ROOT
from pirls.base.spans import Span
from pirls.documents.conversion import convert
from pirls.documents.document import Document
from tests.lint.written import found, given, op, text_of

CASES = ROOT / "tests" / "data" / "cases"
X, Y, Z = "%x:2xf32", "%y:2xf32", "%z:2xf32"
START = [op("data", X, "", 'dtype:float32,name:"x",place:Place(cpu),shape:[2]'), op("relu", Y, X)]


def fetch(source, col, name):
    return op("fetch", f"%{name}{abs(col)}:2xf32", source, f'col:{col},name:"{name}"')


@pytest.mark.parametrize(
    ("name", "findings"),
    [
        ("fetch_swap", [("error", "bad-fetch")]),
        ("fetch_dup", [("error", "bad-fetch")]),
        ("fetch_twice", [("error", "bad-fetch")]),
        ("bare_flag", [("error", "attribute-type")]),
        ("cinn_bad", [("error", "result-type-mismatch")]),
        ("effects", []),
        ("onednn_full_placeholder", []),
        ("paddle_own_attrs", []),
        ("events", []),
    ],
)
def test_cases(name, findings):
    checked = pirls.check(CASES / f"{name}.pir")
    assert [(each.severity, each.rule) for each in checked] == findings


@pytest.mark.parametrize(
    ("lines", "findings"),
    [
        ([fetch(X, 2, "a"), fetch(Y, 7, "b")], []),
        ([fetch(X, 1, "a"), fetch(Y, 0, "b")], ["4 error bad-fetch"]),
        ([fetch(Y, -1, "a")], ["3 error bad-fetch"]),
        ([fetch(Y, 0, "a"), fetch(Y, 1, "b")], ["4 error bad-fetch"]),
        ([fetch(Y, 0, "a"), op("assign", Z, Y), fetch(Z, 1, "b")], []),
        ([fetch(X, 0, "a"), fetch(X, 1, "b"), fetch(Y, 2, "c")], []),
        ([given(Z), fetch(Z, 0, "a"), fetch(Z, 1, "b"), fetch(Y, 2, "c")], ["5 error bad-fetch"]),
        ([fetch(Y, 0, "a"), fetch("%a0:2xf32", 1, "b")], ["3 error bad-fetch"]),
    ],
)
def test_fetches(lines, findings):
    assert found(*START, *lines) == findings


def test_an_edit_of_one_fetch_judges_the_others_again():
    lines = [*START, fetch(X, 0, "a"), fetch(Y, 1, "b")]
    document = Document(text_of(*lines))
    assert not document.diagnostics()
    for col, rules in ((5, ["bad-fetch"]), (0, [])):
        at = lines[2].index("col:") + 4
        document.edit(Span(3, at, 3, at + 1), str(col))
        assert [each.rule for each in document.diagnostics()] == rules


@pytest.mark.parametrize(
    ("line", "findings"),
    [
        (op("tanh", Z, Y, "stop_gradient:true"), ["3 error attribute-type"]),
        (op("tanh", Z, Y, "persistable:true"), ["3 warning attribute-type"]),
        (op("builtin.parameter", Z, "", 'parameter_name:"w",trainable:true'), ["3 error attribute-type"]),
        (op("builtin.parameter", Z, "", 'need_clip:[],parameter_name:"w"'), ["3 error attribute-type"]),
        (op("tanh", Z, Y, "replace_all_uses_with_reshard_var:true,stop_gradient:[true]"), []),
    ],
)
def test_attributes_that_any_op_may_have(line, findings):
    assert found(*START, line) == findings


@pytest.mark.parametrize("name", ["cinn_op.group", "cinn_op.fusion"])
@pytest.mark.parametrize(
    ("last", "findings"),
    [
        (op("cf.yield", "", Y), []),
        (op("cf.yield", "", f"{X} {Y}"), ["4 error yield-mismatch"]),
        (op("tanh", Z, Y), ["3 error bad-terminator"]),
    ],
)
def test_a_group_yields_its_results(name, last, findings):
    assert found(*START, f'(%g) = "{name}" () -> tensor<2xf32> {{', last, "}") == findings


def test_a_collective_is_not_dead():
    assert found(*START, op("all_reduce", Z, Y, "reduce_type:0,ring_id:0"), fetch(Y, 0, "a")) == []


def test_a_saved_stack_is_saved_again_without_a_warning():
    document = Document((CASES / "saved_stack.json").read_text(encoding="utf-8"))
    assert not convert(document, "saved_stack.json", to="json").warnings
