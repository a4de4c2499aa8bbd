"""What `--shape` makes of reshapes: those that hold the old size, and those that keep the batch."""

from pathlib import Path

import pytest

import pirls

CASES = Path(__file__).parents[1] / "data" / "cases"


def reshaped(folder, old, steps, new):
    """The output's shape, once `x` has changed from `old` to `new`. A step is a shape or a function."""
    program = pirls.loads("// pir version=4 trainable=true\n{\n}")
    x = program.insert("data", [], {"name": "x", "shape": old, "dtype": "float32"}).results[0]
    for step in steps:
        x = step(program, x) if callable(step) else program.insert("reshape", [x, step]).results[0]
    program.insert("fetch", [x], {"name": "y"})
    pirls.save(program, folder / "in.json")
    pirls.edit(folder / "in.json", folder / "out.json", shape={"x": new})
    return pirls.load(folder / "out.json").outputs["y"].shape


def flatten(program, x):
    return program.insert("flatten", [x], {"start_axis": 2, "stop_axis": 3}).results[0]


def transpose(*perm):
    return lambda program, x: program.insert("transpose", [x], {"perm": perm}).results[0]


def add_table(*shape):
    def step(program, x):
        table = program.insert("data", [], {"name": "table", "shape": shape, "dtype": "float32"})
        return program.insert("add", [x, table.results[0]]).results[0]

    return step


def to_computed(shape):
    return lambda program, x: program.insert("reshape", [x, shape(program, x)]).results[0]


@pytest.mark.parametrize(
    ("case", "new", "message"),
    [
        ("multiples_of_40", [1, 2, 100, 80], r"multiple of 40.*works is x=1,2,80,80 or x=1,2,120,80$"),
        ("multiples_of_40", [-1, 2, 100, -1], r"works is x=-1,2,80,-1 or x=-1,2,120,-1$"),
        ("swapped_sides", [1, 4, 8, 6], r"scrambled; the constant \[1,4,6,8\] .* is x=1,4,6,8$"),
        ("batch_of_one", [2, 4, 8, 8], r"mix the batch .* the constant \[1,-1\] .* is x=1,4,8,8$"),
        ("batch_of_one", [-1, 4, 8, 8], r"mix the batch .* is x=1,4,8,8$"),
    ],
)
def test_a_size_that_does_not_work_is_refused_with_the_nearest(tmp_path, case, new, message):
    with pytest.raises(pirls.Error, match=message):
        pirls.edit(CASES / case, tmp_path / "out.json", shape={"x": new})
    assert not (tmp_path / "out.json").exists()


@pytest.mark.parametrize(
    ("old", "steps", "new", "harm", "nearest"),
    [
        ([-1, 3, 8, 8], [[-1, 3, 64]], [1, 3, 16, 16], "batch", "1,3,8,8"),
        ([-1, 3, 8, 8], [[-1, 3, 64]], [5, 3, 15, 15], "multiple", "5,3,8,8"),
        ([-1, 3, 8, 8], [[-1, 3, 64]], [1, 3, -1, -1], "batch", "1,3,8,8"),
        ([-1, 3, 1, 1], [[-1, 3]], [2, 3, 2, 2], "batch", "2,3,1,1"),
        ([4, 3, 8, 8], [[4, -1]], [8, 3, 16, 16], "batch", "4,3,16,16"),
        ([1, 5, 8], [[-1, 8], [1, -1, 8]], [2, 5, 8], "batch", "1,5,8"),
        ([1, 5, 8], [transpose(1, 0, 2), [-1, 8], [1, -1, 8]], [2, 5, 8], "batch", "1,5,8"),
        ([1, 3, 6, 8], [[1, 3, 48], [1, 3, 6, 8]], [1, 3, 8, 6], "scrambled", "1,3,6,8"),
        ([1, 3, 8, 8], [flatten, [0, 0, -1, 8]], [1, 3, 8, 16], "scrambled", "1,3,8,8"),
        ([1, 3, 6, 8], [flatten, transpose(0, 2, 1), [-1, 6, 8, 3]], [1, 3, 12, 4], "scrambled", "1,3,6,8"),
        ([1, 3, 6, 8], [flatten, add_table(48)], [1, 3, 8, 6], "old sides", "1,3,6,8"),
        ([1, 8, 8, 3], [[-1, 2, 4, 2, 4, 3]], [1, 4, 16, 3], "scrambled", "1,8,8,3"),
        ([2, 8], [[-1, 4]], [2, 6], "scrambled", "2,4 or x=2,8"),
    ],
)
def test_a_size_that_a_constant_holds_cannot_change(tmp_path, old, steps, new, harm, nearest):
    with pytest.raises(pirls.Error, match=f"{harm}.* x={nearest}$"):
        reshaped(tmp_path, old, steps, new)


@pytest.mark.parametrize(
    ("old", "steps", "new", "result"),
    [
        ([-1, 3, 8, 8], [[-1, 3, 64]], [5, 3, 8, 8], (5, 3, 64)),
        ([-1, 3, 8, 8], [[-1, 3, 64]], [1, 3, 4, 16], (1, 3, 64)),
        ([-1, 8, 8], [[-1, 8]], [1, 16, 8], (16, 8)),
        ([1, 1, 8], [[-1, 8]], [2, -1, 8], (-1, 8)),
        ([1, 8], [[-1, 1, 8]], [3, 8], (3, 1, 8)),
        ([1, 8], [[-1, 8, 1, 1]], [3, 8], (3, 8, 1, 1)),
        ([1, 3, 8, 8], [[1, 3, -1]], [1, 3, 16, 16], (1, 3, 256)),
        ([1, 3, 8, 8], [flatten], [2, 3, 4, 6], (2, 3, 24)),
        ([1, 3, 8, 8], [flatten, [0, 0, -1, 8]], [1, 3, 16, 8], (1, 3, 16, 8)),
        ([1, 4, 16], [[0, 0, 4, 4], [0, 0, 16]], [2, 7, 16], (2, 7, 16)),
        ([1, 4, 16], [[0, -1, 4, 4], transpose(0, 2, 1, 3), [0, 4, -1]], [-1, 7, 16], (-1, 4, 28)),
        ([1, 4, 16], [[0, 0, 4, -1]], [1, 4, 32], (1, 4, 4, 8)),
        ([1, 8, 2, 2], [transpose(0, 2, 3, 1), [0, -1, 4]], [2, 8, 3, 5], (2, 30, 4)),
        ([1, 32], [[0, -1, 4]], [1, -1], (1, -1, 4)),
        ([-1, 3, -1, -1], [[0, 3, -1]], [-1, 3, 4, 4], (-1, 3, 16)),
    ],
)
def test_a_reshape_that_follows_the_size_is_taken(tmp_path, old, steps, new, result):
    assert reshaped(tmp_path, old, steps, new) == result


@pytest.mark.parametrize(("axis", "result"), [(0, (-1, 3, 16)), (1, (-1, 3, -1))])
def test_a_dynamic_batch_read_from_the_tensor_cancels_out(tmp_path, axis, result):
    def shape(program, x):
        dims = program.insert("shape64", [x]).results[0]
        size = program.insert("slice", [dims, [axis], [axis + 1]], {"axes": [0], "decrease_axis": [0]})
        return program.insert("stack", [[size.results[0], 3, -1]]).results[0]

    assert reshaped(tmp_path, [-1, -1, -1], [to_computed(shape)], [-1, 48 if axis == 0 else -1, 1]) == result


@pytest.mark.parametrize(
    ("op", "cause"),
    [
        ("abs", 'the input "x"'),
        ("nonzero", "`pd_op.nonzero`, which gives %1"),
        ("nonzero matmul", 'the input "x" and `pd_op.nonzero`, which gives %1'),
    ],
)
def test_an_input_is_blamed_only_for_dims_that_its_size_would_settle(tmp_path, op, cause):
    program = pirls.loads("// pir version=4 trainable=true\n{\n}")
    x = program.insert("data", [], {"name": "x", "shape": [-1, -1], "dtype": "int64"}).results[0]
    y = program.insert(op.split()[0], [x]).results[0]
    if "matmul" in op:
        y = program.insert("matmul", [x, y], {"transpose_y": True}).results[0]
    program.insert("fetch", [y], {"name": "y"})
    pirls.save(program, tmp_path / "in.json")
    (note,) = pirls.edit(tmp_path / "in.json", tmp_path / "out.json", shape={"x": [-1, 2]}).notes
    assert note.endswith(f"because of {cause}")


def test_a_list_of_a_computed_size_and_a_literal_is_worked_out(tmp_path):
    def shape(program, x):
        sizes = program.insert("shape64", [x]).results[0]
        batch = program.insert("slice", [sizes, [0], [1]], {"axes": [0]}).results[0]
        rest = program.insert("full", [], {"shape": [1], "value": -1, "dtype": "int64"}).results[0]
        return [program.insert("scale", [batch, 2]).results[0], rest]

    assert reshaped(tmp_path, [-1, 6], [to_computed(shape)], [5, 6]) == (10, 3)


BRANCHING = """// pir version=4 trainable=true
{
(%x) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[-1]} : () -> tensor<-1xf32>
(%size) = "pd_op.shape64" (%x) {} : (tensor<-1xf32>) -> tensor<1xi64>
(%six) = "pd_op.full" () {dtype:int64,place:Place(cpu),shape:[1],value:6} : () -> tensor<1xi64>
(%fits) = "pd_op.equal" (%size, %six) {} : (tensor<1xi64>, tensor<1xi64>) -> tensor<1xb>
(%y) = "pd_op.if" (%fits) {} -> tensor<-1xf32> {
    (%t) = "pd_op.full" () {dtype:float32,place:Place(cpu),shape:[6],value:1} : () -> tensor<6xf32>
    (%sum) = "pd_op.add" (%x, %t) {} : (tensor<-1xf32>, tensor<6xf32>) -> tensor<6xf32>
    () = "cf.yield" (%sum) {} : (tensor<6xf32>) ->
} else {
    (%t) = "pd_op.relu" (%x) {} : (tensor<-1xf32>) -> tensor<-1xf32>
    () = "cf.yield" (%t) {} : (tensor<-1xf32>) ->
}
(%t) = "pd_op.tanh" (%y) {} : (tensor<-1xf32>) -> tensor<-1xf32>
(%out) = "pd_op.fetch" (%t) {col:0,name:"y"} : (tensor<-1xf32>) -> tensor<-1xf32>
}
"""


@pytest.mark.parametrize(
    ("size", "simplify", "left"),
    [(6, False, {"if", "add", "relu"}), (6, True, {"add"}), (4, False, {"relu"}), (4, True, {"relu"})],
)
def test_a_branch_that_is_not_taken_need_not_fit_the_shape(tmp_path, size, simplify, left):
    (tmp_path / "in.pir").write_text(BRANCHING)
    pirls.edit(tmp_path / "in.pir", tmp_path / "out.pir", shape={"x": [size]}, simplify=simplify)
    program = pirls.load(tmp_path / "out.pir")
    assert {op.name.removeprefix("pd_op.") for op in program.walk()} & {"if", "add", "relu"} == left
    assert program.outputs["y"].shape == (size,)
    assert [each for each in pirls.check(tmp_path / "out.pir") if each.severity == "error"] == []


def test_simplifying_loses_no_static_dim(tmp_path):
    program = pirls.loads("// pir version=4 trainable=true\n{\n}")
    x = program.insert("data", [], {"name": "x", "shape": [-1, 3, -1], "dtype": "float32"}).results[0]
    dims = program.insert("shape64", [x]).results[0]
    batch, length = (
        program.insert("slice", [dims, [axis], [axis + 1]], {"axes": [0], "decrease_axis": [0]}).results[0]
        for axis in (0, 2)
    )
    shape = program.insert("stack", [[batch, length, -1]]).results[0]
    program.insert("fetch", [program.insert("reshape", [x, shape]).results[0]], {"name": "y"})
    pirls.save(program, tmp_path / "in.json")
    pirls.edit(tmp_path / "in.json", tmp_path / "out.json", shape={"x": [-1, 3, 5]}, simplify=True)
    assert pirls.load(tmp_path / "out.json").outputs["y"].shape == (-1, 5, 3)
