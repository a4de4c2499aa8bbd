import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import pirls

PAIRS = Path(__file__).parents[1] / "data" / "pairs" / "3.3.1"
TEXT = """// pir version=4 trainable=true
{
    (%w) = "builtin.parameter" () {parameter_name:"w",persistable:[true]} : () -> tensor<3x4xf32>
    (%x) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[2,3]} : () -> tensor<2x3xf32>
    (%c) = "pd_op.data" () {dtype:bool,name:"c",place:Place(cpu),shape:[]} : () -> tensor<b>
    (%0) = "pd_op.matmul" (%x, %w) {transpose_x:false,transpose_y:false} : (tensor<2x3xf32>, tensor<3x4xf32>) -> tensor<2x4xf32>
    (%1) = "pd_op.if" (%c) {} -> tensor<2x4xf32> {
        (%2) = "pd_op.relu" (%0) {} : (tensor<2x4xf32>) -> tensor<2x4xf32>
        () = "cf.yield" (%2) {} : (tensor<2x4xf32>) ->
    } else {
        () = "cf.yield" (%0) {} : (tensor<2x4xf32>) ->
    }
    (%3) = "pd_op.softmax" (%1) {axis:-1} : (tensor<2x4xf32>) -> tensor<2x4xf32>
    (%4) = "pd_op.fetch" (%3) {col:0,name:"out"} : (tensor<2x4xf32>) -> tensor<2x4xf32>
}
"""  # noqa: E501


@pytest.fixture(params=["text", "json"])
def program(request):
    return pirls.loads(TEXT if request.param == "text" else pirls.dumps(pirls.loads(TEXT)))


def op(program, name):
    return next(found for found in program.walk() if found.name.endswith("." + name))


def errors(program):
    return [finding for finding in pirls.check(program) if finding.severity == "error"]


def names(program):
    return [found.name.partition(".")[2] for found in program.walk()]


def test_the_named_values(program):
    assert (list(program.inputs), list(program.outputs), list(program.parameters)) == (
        ["x", "c"],
        ["out"],
        ["w"],
    )
    out = program.outputs["out"]
    assert (out.name, out.shape, out.dtype, out.op.name) == ("out", (2, 4), "float32", "pd_op.softmax")
    assert [user.name for user in op(program, "matmul").results[0].users] == ["pd_op.relu", "cf.yield"]
    assert op(program, "matmul").results[0].name is None
    with pytest.raises(pirls.Error, match="no input 'y'; it has x, c"):
        program.inputs["y"]
    assert program.inputs.get("y") is None


def test_types_follow_an_edit_through_regions(program):
    program.inputs["x"].op.set_attribute("shape", np.array([7, 3]))
    assert program.outputs["out"].shape == (7, 4)
    assert errors(program) == []
    for paddle in (None, "3.0"):
        assert pirls.loads(pirls.dumps(program, paddle=paddle)).outputs["out"].shape == (7, 4)


def test_a_tensor_is_not_taken_for_a_number(program):
    x = program.inputs["x"]
    with pytest.raises(pirls.Error, match=r"`axis` of `pd_op.concat` must be one number.*as one list"):
        program.insert("concat", [x, x])


def test_an_attribute_among_the_operands_is_pointed_out(program):
    with pytest.raises(pirls.Error, match=r"give its attributes \(perm\) in a mapping"):
        program.insert("transpose", [program.inputs["x"], [1, 0]])


def test_an_input_has_no_dim_below_minus_one(program):
    with pytest.raises(pirls.Error, match="-1 for a dynamic dim"):
        program.insert("data", [], {"name": "z", "shape": [-5, 3], "dtype": "float32"})
    with pytest.raises(pirls.Error, match="-1 for a dynamic dim"):
        program.inputs["x"].op.set_attribute("shape", [-5, 3])


@pytest.mark.parametrize("dims", ["23", ["2", "3"], [None, 3], 6])
def test_info_takes_only_whole_numbers_as_dims(program, dims):
    with pytest.raises(pirls.Error, match="a list of whole numbers"):
        pirls.info(program, shape={"x": dims})


def test_a_null_character_in_a_path_is_an_error(program):
    for call in (pirls.load, pirls.check, lambda path: pirls.save(program, path)):
        with pytest.raises(pirls.Error, match="null character"):
            call("a\0.json")


def test_where_expands_a_constant_and_reports_a_value_of_another_rank(program):
    x = program.inputs["x"]
    where = program.insert("where", [program.insert("greater_than", [x, 0]).results[0], x, 7])
    where.set_operand(1, [1, 2, 3])
    assert [value.shape for value in (*where.operands, *where.results)] == [(2, 3)] * 4
    assert errors(program) == []
    where.set_operand(0, program.inputs["c"])
    assert "does not broadcast" in errors(program)[0].message


def test_a_conflict_is_reported_and_not_raised(program):
    assert errors(program) == []
    added = program.insert("add", [program.outputs["out"], program.inputs["x"]])
    [error] = errors(program)
    assert (error.rule, error.line, added.line) == ("shape-conflict", op(program, "fetch").line, None)
    added.erase()
    assert errors(program) == []


def test_an_insertion_gets_defaults_constants_and_types(program):
    x = program.inputs["x"]
    assert program.insert("softmax", [x]).attributes["axis"] == -1
    assert program.insert("reshape", [x, [3, -1]]).results[0].shape == (3, 2)
    assert program.insert("concat", [[x, x], np.int64(1)]).results[0].shape == (2, 6)
    assert program.insert("multiply", [x, 2]).operands[1].type == "tensor<f32>"
    assert program.insert("add", [x, [1, 2, 3.5]]).operands[1].shape == (3,)
    assert program.insert("gather", [x, [0, 1, 0], 0]).results[0].shape == (3, 3)
    assert program.insert("scale", [x], {"scale": 0.5}).operands[1].op.attributes["value"] == 0.5
    assert program.insert("cast", [x], {"dtype": np.float16}).results[0].dtype == "float16"
    parts = program.insert("pd_op.split", [x, [1, 2], 1]).results[0]
    assert [part.shape for part in program.insert("builtin.split", [parts]).results] == [(2, 1), (2, 2)]
    assert names(program)[-1] == "fetch"
    assert program.insert("fetch", [x], {"name": "same"}).attributes["col"] == 1
    assert errors(program) == []


def test_an_op_can_be_inserted_again_from_what_it_shows():
    program = pirls.load(PAIRS / "lenet.json")
    for old in program.walk():
        if old.results[0].op.name not in ("builtin.parameter", "pd_op.data", "pd_op.fetch"):
            new = program.insert(old.name, old.operands, dict(old.attributes), after=old)
            old.results[0].replace_all_uses(new.results[0])
            old.erase()
    assert pirls.dumps(program) == (PAIRS / "lenet.json").read_text("utf-8")


def test_numbers_are_normalised_before_they_are_interned(program):
    op(program, "softmax").set_attribute("axis", 777.0)
    program.inputs["x"].op.set_attribute("shape", [np.int32(778), 3.0])
    assert repr(op(program, "softmax").attributes["axis"]) == "777"
    assert repr(program.inputs["x"].shape) == "(778, 3)"


def test_shared_attributes_are_copied_on_write():
    program = pirls.loads(pirls.dumps(pirls.load(PAIRS / "lenet.json"), to="text"))
    first, second = (found for found in program.walk() if found.name == "pd_op.pool2d")
    first.set_attribute("ceil_mode", True)
    assert (first.attributes["ceil_mode"], second.attributes["ceil_mode"]) == (True, False)


OTHER = pirls.loads(TEXT)
WRONG = {
    "is used by": lambda p: op(p, "matmul").erase(),
    "region must end": lambda p: op(p, "yield").erase(),
    "before it is defined": lambda p: op(p, "matmul").set_operand(0, p.outputs["out"]),
    "would use .* before": lambda p: p.insert("scale", [p.outputs["out"], 2.0], before=op(p, "matmul")),
    "outside the region": lambda p: p.insert("relu", op(p, "relu").results),
    "another program": lambda p: p.insert("add", [p.inputs["x"], OTHER.inputs["x"]]),
    "belongs to another": lambda p: p.inputs["x"].replace_all_uses(OTHER.inputs["x"]),
    "has been erased, or": lambda p: p.insert("relu", [p.inputs["x"]], after=op(OTHER, "matmul")),
    "its own result": lambda p: op(p, "if").results[0].replace_all_uses(p.outputs["out"]),
    "must be an integer of 32 bits, not 1.5": lambda p: op(p, "softmax").set_attribute("axis", 1.5),
    "did you mean `axis`": lambda p: op(p, "softmax").set_attribute("axsi", 1),
    "must be True or False": lambda p: op(p, "matmul").set_attribute("transpose_x", "no"),
    "a dtype": lambda p: p.insert("cast", [p.inputs["x"]], {"dtype": "f32"}),
    "lacks the attribute `perm`": lambda p: p.insert("transpose", [p.inputs["x"]]),
    "did you mean `pd_op.relu`": lambda p: p.insert("rleu", [p.inputs["x"]]),
    "takes 2 operands": lambda p: p.insert("add", [p.inputs["x"]]),
    "none has the index 2": lambda p: op(p, "matmul").set_operand(2, 1.0),
    "not optional": lambda p: op(p, "matmul").set_operand(1, None),
    "a number or a list": lambda p: p.insert("add", [p.inputs["x"], "y"]),
    "one of its `.results`": lambda p: p.insert("relu", [op(p, "matmul")]),
    'already has the parameter "w"': lambda p: p.inputs["x"].op.set_attribute("name", "w"),
}


@pytest.mark.parametrize("message", WRONG)
def test_a_wrong_edit_changes_nothing(program, message):
    before = pirls.dumps(program, to="text")
    with pytest.raises(pirls.Error, match=message):
        WRONG[message](program)
    assert pirls.dumps(program, to="text") == before
    assert_uses_are_right(program)


def test_changing_a_program_while_walking_it(program):
    seen = []
    for found in program.walk():
        seen.append(found.name)
        if found.name == "pd_op.matmul":
            op(program, "softmax").set_operand(
                0, program.insert("tanh", found.results, after=found).results[0]
            )
            op(program, "if").erase()
    assert seen[3:] == ["pd_op.matmul", "pd_op.softmax", "pd_op.fetch"]
    assert names(program)[3:] == ["matmul", "tanh", "softmax", "fetch"]
    assert_uses_are_right(program)


def assert_uses_are_right(program):
    ops = [*program._model.program.walk()]
    expected = Counter((value, user) for user in ops for value in user.operands if value)
    values = {value for found in ops for value in (*found.results, *found.operands) if value}
    assert Counter((value, user) for value in values for user in value.uses) == expected


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("name", ["lenet.json", "branches.json", "decode_loop.pir"])
def test_random_edits_keep_a_program_whole(name, seed):
    draw, program, done = random.Random(seed), pirls.load(PAIRS / name), 0
    for _ in range(120):
        ops = list(program.walk())
        values = [v for found in ops for v in (*found.results, *found.operands) if v and v.shape is not None]
        some, (a, b) = draw.choice(ops), draw.choices(values, k=2)
        place = draw.choice([{}, {"before": some}, {"after": some}])
        edit, *arguments = draw.choice(
            [
                (program.insert, "relu", [a]),
                (program.insert, "add", [a, b]),
                (program.insert, "scale", [a, draw.random()]),
                (program.insert, "concat", [[a, b], 0]),
                (some.erase,),
                (some.set_operand, draw.randrange(2), a),
                (some.set_attribute, "struct_name", f"/{draw.random()}/"),
                (a.replace_all_uses, b),
            ]
        )
        try:
            edit(*arguments, **(place if edit == program.insert else {}))
            done += 1
        except pirls.Error:
            assert list(program.walk()) == ops
        assert_uses_are_right(program)
    assert done > 40
    assert not any(finding.rule == "undefined-value" for finding in pirls.check(program))
    saved = pirls.dumps(program)
    for form in ("json", "text"):
        assert pirls.dumps(pirls.loads(pirls.dumps(program, to=form))) == saved
