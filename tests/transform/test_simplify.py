import numpy as np
import pytest

import pirls
from pirls.models.contents import Format
from pirls.models.opening import open_file
from pirls.models.saving import save
from pirls.transform.edits.twin_outputs import separate_twin_outputs
from pirls.transform.simplifications.computed_shapes import fold_computed_shapes
from pirls.transform.simplifications.equal_constants import merge_equal_constants
from pirls.transform.simplifications.no_ops import remove_no_ops
from pirls.transform.simplifications.simplify import simplify


class Draft:
    """A program with the input `x`, of which `y` is the `relu`."""

    def __init__(self, folder, shape=(2, 6)):
        self.path = str(folder / "model.json")
        self.program = pirls.loads("{\n}\n", from_paddle="3.3")
        self.x = self.op("data", name="x", shape=shape, dtype="float32", place="cpu")
        self.y = self.op("relu", self.x)

    def op(self, op_name, /, *operands, **attributes):
        return self.program.insert(op_name, operands, attributes).results[0]

    def ones(self):
        return self.op("full", shape=[6], value=1.0)

    def after(self, transform, *outputs):
        for index, value in enumerate(outputs):
            self.op("fetch", value, name=f"out{index}")
        pirls.save(self.program, self.path, paddle="3.3")
        return transformed(self.path, transform)


def transformed(path, transform):
    model = open_file(str(path)).model()
    transform(model.editor)
    save(model, str(path), Format())
    assert [each for each in pirls.check(path) if each.severity == "error"] == []
    return pirls.load(path)


def names(program):
    return [op.name.partition(".")[2] for op in program.walk()]


@pytest.fixture
def draft(tmp_path):
    return Draft(tmp_path)


def test_a_static_shape_becomes_a_constant(draft):
    shape = draft.op("scale", draft.op("shape64", draft.y), 2)
    program = draft.after(fold_computed_shapes, shape)
    assert names(program) == ["data", "full_int_array", "fetch"]
    assert program.outputs["out0"].op.attributes["value"] == (4, 12)


def test_only_the_known_dims_of_a_dynamic_shape_are_folded(tmp_path):
    draft = Draft(tmp_path, (-1, 6))
    shape = draft.op("shape64", draft.y)
    dims = [
        draft.op("slice", shape, [i], [i + 1], axes=[0], infer_flags=[1], decrease_axis=[0]) for i in (0, 1)
    ]
    first, second = (value.op for value in draft.after(simplify, *dims).outputs.values())
    assert (first.name, second.name, second.attributes["value"]) == ("pd_op.slice", "pd_op.full", 6)


def test_what_reads_an_overwritten_shape_is_not_folded(draft):
    shape = draft.op("shape64", draft.y)
    draft.op("scale_", shape, 3)
    program = draft.after(simplify, draft.op("abs", shape))
    assert "shape64" not in names(program)
    assert program.outputs["out0"].op.name == "pd_op.abs"


@pytest.mark.parametrize(
    ("mode", "is_test", "p", "left"),
    [
        ("upscale_in_train", True, 0.25, "relu"),
        ("downgrade_in_infer", True, 0.0, "relu"),
        ("downgrade_in_infer", True, 0.25, "scale"),
        ("upscale_in_train", False, 0.25, "dropout"),
        ("downgrade_in_infer", False, 0.25, "dropout"),
    ],
)
def test_dropout_goes_by_its_mode(draft, mode, is_test, p, left):
    dropped = draft.op("dropout", draft.y, None, p, is_test=is_test, mode=mode, seed=0, fix_seed=False)
    last = draft.after(simplify, dropped).outputs["out0"].op
    assert last.name == f"pd_op.{left}"
    if left == "scale":
        assert last.operands[1].op.attributes["value"] == 0.75


@pytest.mark.parametrize(
    ("name", "operands", "attributes", "goes"),
    [
        ("assign", [], {}, True),
        ("cast", [], {"dtype": "float32"}, True),
        ("cast", [], {"dtype": "float64"}, False),
        ("scale", [1.0], {}, True),
        ("scale", [1.0], {"bias": 1.0}, False),
        ("transpose", [], {"perm": [0, 1, 2]}, True),
        ("transpose", [], {"perm": [0, 2, 1]}, False),
        ("reshape", [[-1, 3, 3]], {}, True),
        ("reshape", [[-1, 9, 1]], {}, False),
        ("tile", [[2, 1, 1]], {}, False),
    ],
)
def test_an_op_goes_only_if_it_does_nothing(tmp_path, name, operands, attributes, goes):
    draft = Draft(tmp_path, (-1, 3, 3))
    program = draft.after(remove_no_ops, draft.op(name, draft.y, *operands, **attributes))
    assert (names(program) == ["data", "relu", "fetch"]) is goes


@pytest.mark.parametrize("side", [0, 1])
def test_a_copy_stays_if_a_view_of_either_side_is_overwritten(draft, side):
    copy = draft.op("assign", draft.y)
    draft.op("tanh_", draft.op("reshape", (draft.y, copy)[side], [12]))
    assert "assign" in names(draft.after(simplify, draft.op("add", draft.y, copy)))


def test_copies_stay_that_give_outputs_their_own_tensors(draft):
    copies = draft.op("scale", draft.op("assign", draft.y), 1.0), draft.op("assign", draft.x)
    found = names(draft.after(simplify, draft.y, *copies))
    assert (found.count("assign"), found.count("scale")) == (2, 1)


def test_outputs_that_become_alike_are_kept_apart(draft):
    outputs = [
        draft.op("tanh", draft.op("scale", draft.y, 1.0, bias_after_scale=flag)) for flag in (True, False)
    ]
    for program in (draft.after(simplify, *outputs), transformed(draft.path, simplify)):
        assert [value.op.name for value in program.outputs.values()] == ["pd_op.tanh", "pd_op.assign"]


@pytest.mark.parametrize(
    "make",
    [
        lambda draft: draft.y,
        lambda draft: draft.op("tanh", draft.y),
        lambda draft: draft.op("add", draft.op("sin", draft.y), draft.ones()),
        lambda draft: draft.op("dropout", draft.y, None, 0.5, is_test=True),
    ],
)
def test_each_further_equal_output_costs_one_copy(tmp_path, make):
    def simplified(count):
        draft = Draft(tmp_path)
        return draft.after(simplify, *(make(draft) for _ in range(count)))

    few, many = simplified(2), simplified(40)
    assert names(many).count("assign") - names(few).count("assign") == 38
    assert len({value.op for value in many.outputs.values()}) == 40


def test_an_output_is_no_copy_of_one_from_before_an_overwrite(draft):
    before = draft.op("tanh", draft.y)
    draft.op("scale_", draft.y, 2.0)
    after = draft.op("tanh", draft.y)
    assert names(draft.after(separate_twin_outputs, before, after)).count("tanh") == 2


def test_random_outputs_are_no_copies_of_each_other(draft):
    outputs = [draft.op("uniform", [2], 0.0, 1.0) for _ in range(3)]
    assert names(draft.after(simplify, *outputs)).count("uniform") == 3


def test_a_parameter_takes_the_shape_of_its_reshapes_even_in_its_own_file(draft):
    bias = draft.program.add_parameter("bias", np.arange(6, dtype="float32"))
    reshaped = draft.op("unsqueeze", draft.op("reshape", bias, [2, 3]), [0])
    draft.after(lambda editor: None, draft.op("abs", reshaped))
    model = open_file(draft.path).model()
    simplify(model.editor)
    for _ in range(2):
        save(model, draft.path, Format())
    program = pirls.load(draft.path)
    assert names(program) == ["parameter", "data", "abs", "fetch"]
    assert np.asarray(program.weights["bias"]).tolist() == [[[0, 1, 2], [3, 4, 5]]]


def test_a_parameter_without_weights_is_reshaped_too(draft, tmp_path):
    bias = draft.program.add_parameter("bias", np.ones(6, "float32"))
    draft.after(lambda editor: None, draft.op("add", draft.y, draft.op("reshape", bias, [1, 6])))
    (tmp_path / "model.pdiparams").unlink()
    assert transformed(draft.path, simplify).parameters["bias"].shape == (1, 6)


def test_a_parameter_that_is_used_in_two_shapes_stays(draft):
    bias = draft.program.add_parameter("bias", np.ones(6, "float32"))
    program = draft.after(simplify, draft.op("add", bias, draft.op("reshape", bias, [6, 1])))
    assert program.parameters["bias"].shape == (6,)


def test_equal_constants_merge_unless_overwritten_or_outputs(draft):
    total = draft.y
    for constant in (draft.ones(), draft.ones(), draft.op("tanh_", draft.ones()), draft.ones()):
        total = draft.op("add", total, constant)
    program = draft.after(merge_equal_constants, total, draft.ones())
    assert [len(op.results[0].users) for op in program.walk() if op.name == "pd_op.full"] == [3, 1, 1]


def test_a_loop_shares_outer_constants_but_not_its_starts(tmp_path):
    one = '"pd_op.full" () {dtype:int64,place:Place(cpu),shape:[],value:1} : () -> tensor<i64>'
    pair = "{} : (tensor<i64>, tensor<i64>)"
    path = tmp_path / "loop.pir"
    path.write_text(f"""{{
        (%0) = {one}
        (%1) = {one}
        (%2) = "pd_op.less_than" (%0, %1) {pair} -> tensor<b>
        (%3) = "pd_op.while" (cond=%2, inputs=%0) {{
        ^%arg_0
            (%4) = {one}
            (%5) = "pd_op.add" (%arg_0, %4) {pair} -> tensor<i64>
            (%6) = "pd_op.less_than" (%5, %1) {pair} -> tensor<b>
            () = "cf.yield" (%6, %5) {{}} : (tensor<b>, tensor<i64>) ->
        }}
    }}""")
    model = open_file(str(path)).model()
    merge_equal_constants(model.editor)
    users = [{u.name for u in op.results[0].uses} for op in model.program.walk() if op.name == "pd_op.full"]
    assert users == [{"pd_op.less_than", "pd_op.while"}, {"pd_op.less_than", "pd_op.add"}]
