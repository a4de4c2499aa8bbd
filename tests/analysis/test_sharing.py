"""A constant that is overwritten through a view is no constant, to every analysis."""

import random

import pytest

import pirls
from pirls.analysis.sharing import Sharing, is_overwritten, overwritten_values
from pirls.analysis.values import Values
from pirls.base.spans import Span
from pirls.dialects.op_table import table_of
from pirls.documents.document import Document
from tests.lint.written import OPTIONS, found, op, text_of

_ON_CPU = "dtype:int64,place:Place(cpu)"
_VECTOR = "vec[tensor<1xi64>,tensor<1xi64>]"
START = [
    op("data", "%x:12xf32", "", 'dtype:float32,name:"x",place:Place(cpu),shape:[12]'),
    op("data", "%n:1xi64", "", f'{_ON_CPU},name:"n",shape:[1]'),
    op("full", "%size:1xi64", "", f"{_ON_CPU},shape:[1],value:5"),
    op("full_int_array", "%flat:1xi64", "", f"{_ON_CPU},value:[1]"),
]
RESHAPE = op("reshape", "%view:1xi64", "%size:1xi64 %flat:1xi64")
WRITE = op("add_", "%sum:1xi64", "%view:1xi64 %n:1xi64")
# It takes a `%size` of 12, which only the write can make it.
END = [
    op("reshape", "%y:-1xf32", "%x:12xf32 %size:1xi64"),
    op("fetch", "%out:-1xf32", "%y:-1xf32", 'col:0,name:"y"'),
]
VIEWS = {
    "reshape": [RESHAPE],
    "two views": [
        op("share_data_", "%a:1xi64", "%size:1xi64"),
        op("reshape", "%view:1xi64", "%a:1xi64 %flat:1xi64"),
    ],
    "vector": [
        op("builtin.combine", f"%all:{_VECTOR}", "%size:1xi64 %size:1xi64"),
        op("builtin.slice", "%view:1xi64", f"%all:{_VECTOR}", "index:0"),
    ],
    "branch": [
        op("cast", "%c:1xb", "%n:1xi64", "dtype:bool"),
        '(%view) = "pd_op.if" (%c) {} -> tensor<1xi64> {',
        op("cf.yield", "", "%size:1xi64"),
        "} else {",
        op("assign", "%copy:1xi64", "%n:1xi64"),
        op("cf.yield", "", "%copy:1xi64"),
        "}",
    ],
}


def errors(*lines):
    return [each.split()[2] for each in found(*lines) if " error " in each]


def values_by_name(*lines):
    program = pirls.loads(text_of(*lines), from_paddle="3.3")._model.program
    return program, {value.name: value for each in program.walk() for value in each.results}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_check_does_not_take_it_for_its_first_value(view):
    assert errors(*START, *view, *END) == ["shape-conflict"]
    assert errors(*START, *view, WRITE, *END) == []


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
@pytest.mark.parametrize("writes", [[], [WRITE]], ids=["read", "written"])
def test_the_analyses_agree(view, writes):
    program, named = values_by_name(*START, *view, *writes, *END)
    table, size = table_of(program), named["%size"]
    assert (Values().literal_of(size), Values().constant_of(size)) == ((None, None) if writes else (5, 5))
    for value, expected in ((size, bool(writes)), (named["%view"], bool(writes)), (named["%flat"], False)):
        assert is_overwritten(value) == expected
        assert (value in overwritten_values(program, table)) == expected
        assert bool(Sharing(program, table).writers_of(value)) == expected


def test_a_write_reaches_neither_its_own_result_nor_a_neighbour_in_a_vector():
    both = op("builtin.combine", f"%all:{_VECTOR}", "%size:1xi64 %flat:1xi64")
    _, named = values_by_name(*START, RESHAPE, WRITE, both)
    assert {name for name, value in named.items() if is_overwritten(value)} == {"%size", "%view"}


@pytest.mark.filterwarnings("ignore:.*assumed-")
def test_simplify_neither_folds_it_nor_merges_it_with_its_equal(tmp_path):
    lines = [
        op("full", "%equal:1xi64", "", f"{_ON_CPU},shape:[1],value:5"),
        op("add", "%total:1xi64", "%size:1xi64 %equal:1xi64"),
        op("fetch", "%out:1xi64", "%total:1xi64", 'col:0,name:"total"'),
    ]
    (tmp_path / "in.pir").write_text(text_of(*START, RESHAPE, WRITE, *lines), encoding="utf-8")
    pirls.edit(tmp_path / "in.pir", tmp_path / "out.json", simplify=True)
    program = pirls.load(tmp_path / "out.json")._model.program
    ops = {each.name.removeprefix("pd_op."): each for each in program.walk()}
    size, equal = ops["add"].operands
    assert size is not equal
    assert ops["add_"].operands[0] is ops["reshape"].results[0]
    assert ops["reshape"].operands[0] is size


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
def test_the_check_after_an_edit_is_that_of_the_whole_text(view):
    whole = [*START, *view, WRITE, *END]
    lines, draw = [*whole], random.Random(0)
    document = Document(text_of(*lines), OPTIONS)
    document.diagnostics()
    editable = [at for at, line in enumerate(whole) if line in (*view, WRITE) and " : " in line]
    for at in draw.choices(editable, k=24):
        others = ("", whole[at].replace("%size", "%n"), whole[at].replace('_"', '"'))
        new = draw.choice(others) if lines[at] == whole[at] else whole[at]
        document.edit(Span(at + 1, 0, at + 1, len(lines[at])), new)
        lines[at] = new
        assert document.diagnostics() == Document(text_of(*lines), OPTIONS).diagnostics()
