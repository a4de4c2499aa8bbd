from pathlib import Path

import pytest

from pirls.base.spans import apply_edits
from pirls.documents.conversion import convert
from pirls.documents.document import Document, Options
from pirls.documents.fixing import fixed
from pirls.ide.actions import actions_in

PAIRS = Path(__file__).parents[1] / "data" / "pairs" / "3.3.1"
LENET = convert(Document((PAIRS / "lenet.json").read_text("utf-8")), "lenet", to="text").text
BRANCH = """{
    (%0) = "pd_op.data" () {dtype:float32,name:"猫😀",place:Place(cpu),shape:[2,3]} : () -> tensor<2x3xf32>
    (%1) = "pd_op.data" () {dtype:bool,name:"c",place:Place(cpu),shape:[]} : () -> tensor<b>
    (%2) = "pd_op.if" (%1) {} -> tensor<2x3xf32> {
        (%3) = "pd_op.relu" (%0) {} : ( tensor<2x3xf32> )->tensor<2x3xf32>  // spaced by hand
        () = "cf.yield" (%3) {} : (tensor<2x3xf32>) ->
    } else {
        () = "cf.yield" (%0) {} : (tensor<2x3xf32>) ->
    }
    (%4) = "pd_op.while" (cond=%1, inputs=%2) {
    ^%arg_0 {}
        (%5) = "pd_op.exp" (%arg_0) {} : (tensor<2x3xf32>) -> tensor<2x3xf32>
        () = "cf.yield" (%1, %5) {} : (tensor<b>, tensor<2x3xf32>) ->
    }
    (%6) = "builtin.combine" (%4) {} : (tensor<2x3xf32>) -> vec[tensor<2x3xf32>]
    (%7) = "builtin.slice" (%6) {index:0} : (vec[tensor<2x3xf32>]) -> tensor<2x3xf32>
    (%8) = "pd_op.fetch" (%7) {col:0,name:"out"} : (tensor<2x3xf32>) -> tensor<2x3xf32>
}
"""


def in_form(text, form):
    return convert(Document(text), "input", to="json").text if form == "json" else text


def errors(document):
    return [found for found in document.diagnostics() if found.severity == "error"]


def assert_restored(broken, original):
    assert errors(Document(broken))
    text, document, count, *_ = fixed(broken, Options())
    assert (text, errors(document), count) == (original, [], 1)


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize(("right", "wrong"), [('.conv2d"', '.covn2d"'), ("padding_algo", "pading_algo")])
def test_a_misspelled_name_is_corrected(form, right, wrong):
    original = in_form(LENET, form)
    assert_restored(original.replace(right, wrong, 1), original)


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize(
    "dropped", ["groups:1,", 'data_format:"NCHW",dilations:[1,1],', ",transpose_x:false,transpose_y:false"]
)
def test_a_missing_attribute_gets_its_default(form, dropped):
    assert_restored(in_form(LENET.replace(dropped, "", 1), form), in_form(LENET, form))


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize("rows", ["5", "-1"])
def test_an_inputs_shape_is_carried_through_regions(form, rows):
    edited = BRANCH.replace("shape:[2,3]", f"shape:[{rows},3]")
    text, document, *_ = fixed(in_form(edited, form), Options())
    assert document.diagnostics() == []
    assert text == in_form(edited.replace("2x3x", f"{rows}x3x"), form)


def test_line_ends_are_kept():
    edited = BRANCH.replace("shape:[2,3]", "shape:[5,3]").replace("\n", "\r\n")
    assert fixed(edited, Options())[0] == edited.replace("2x3x", "5x3x")


def test_a_conflict_with_a_weight_stays():
    _, document, *_ = fixed(LENET.replace("strides:[1,1]", "strides:[2,2]", 1), Options())
    [error] = errors(document)
    assert (error.rule, error.message[:6]) == ("shape-conflict", "matmul")


@pytest.mark.parametrize(
    "path", sorted(set(PAIRS.iterdir()) - set(PAIRS.glob("rare.*"))), ids=lambda p: p.name
)
def test_what_paddle_wrote_is_left_alone(path):
    text = path.read_text("utf-8")
    assert fixed(text, Options())[:3:2] == (text, 0)


@pytest.mark.parametrize("form", ["text", "json"])
def test_the_editor_offers_the_same_fix(form):
    text = in_form(BRANCH.replace("shape:[2,3]", "shape:[5,3]"), form)
    document = Document(text)
    action, other = actions_in(document, errors(document)[0].span, asked=False)
    assert apply_edits(text, action.edits) == fixed(text, Options())[0]
    assert (action.is_safe, other.is_safe, other.title) == (True, False, "Keep the type, and set shape:[2,3]")
    assert apply_edits(text, other.edits) == in_form(BRANCH, form)


def test_an_edit_of_an_inputs_type_is_not_undone_silently():
    edited = BRANCH.replace("() -> tensor<2x3xf32>", "() -> tensor<5x3xf16>")
    assert fixed(edited, Options()).notes == [
        (
            2,
            "followed the input's `dtype` and `shape`, and changed its type from tensor<5x3xf16> to "
            "tensor<2x3xf32>. For the other, write dtype:float16, shape:[5,3] and run --fix again",
        )
    ]


def test_a_person_may_pick_what_is_not_applied_unasked():
    text = BRANCH.replace("pd_op.exp", "pd_op.exp2")
    document = Document(text)
    assert fixed(text, Options()).text == text
    action, *_ = actions_in(document, errors(document)[0].span, asked=False)
    assert (action.is_safe, apply_edits(text, action.edits)) == (False, BRANCH)


def applying(name, attributes):
    return "// pir version=4 trainable=true\n" + BRANCH.replace(
        'exp" (%arg_0) {}', f'{name}" (%arg_0) {{{attributes}}}'
    )


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize(
    ("name", "attributes", "titles"),
    [
        ("leaky_relu", "alpha:0.125", ["Change to negative_slope", "Add negative_slope:0.01"]),
        ("leaky_relu", 'mode:"steep"', ["Add negative_slope:0.01"]),
        ("softmax", "dim:0", ["Change to axis", "Add axis:-1"]),
        ("hardtanh", "t_m:2.0", ["Change to t_min", "Change to t_max", "Add t_max:1"]),
    ],
)
def test_beside_an_unknown_attribute_a_default_is_only_offered(form, name, attributes, titles):
    text = in_form(applying(name, attributes), form)
    document = Document(text)
    assert fixed(text, Options()).text == text
    actions = actions_in(document, errors(document)[0].span, asked=False)
    assert [(action.title, action.is_safe) for action in actions] == [(title, False) for title in titles]


def test_the_offered_name_keeps_the_value():
    document = Document(text := applying("leaky_relu", "alpha:0.125"))
    action, _ = actions_in(document, errors(document)[0].span, asked=False)
    assert apply_edits(text, action.edits) == applying("leaky_relu", "negative_slope:0.125")


@pytest.mark.parametrize("others", ['struct_name:"/a/",stop_gradient:[false],chunk_id:0', "t_mni:-2.0"])
def test_bookkeeping_and_slips_do_not_hold_a_default_back(others):
    text, document, *_ = fixed(applying("hardtanh", others), Options())
    assert ("t_max:1" in text, errors(document)) == (True, [])
