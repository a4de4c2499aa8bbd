"""What `--shape` makes of reshapes: those that hold the old size, and those that keep the batch."""

import warnings

import pytest

import pirls


def reshaped(folder, old, shape, new):
    """The output's shape, once `x` of a model that reshapes it has changed from `old` to `new`."""
    program = pirls.loads("// pir version=4 trainable=true\n{\n}")
    x = program.insert("data", [], {"name": "x", "shape": old, "dtype": "float32"}).results[0]
    y = program.insert("reshape", [x, shape(program, x) if callable(shape) else shape]).results[0]
    program.insert("fetch", [y], {"name": "y"})
    pirls.save(program, folder / "in.json")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        pirls.edit(folder / "in.json", folder / "out.json", shape={"x": new})
    return pirls.load(folder / "out.json").outputs["y"].shape


def test_a_size_that_spills_into_the_batch_is_an_error(tmp_path):
    with pytest.raises(pirls.Error, match=r"into the batch; the constant \[-1,3,64\] \(%1, .*is x=1,3,8,8"):
        reshaped(tmp_path, [-1, 3, 8, 8], [-1, 3, 64], [1, 3, 16, 16])
    assert not (tmp_path / "out.json").exists()


def test_such_a_size_is_not_suggested(tmp_path):
    with pytest.raises(pirls.Error, match=r"the nearest that works is x=1,3,8,8$"):
        reshaped(tmp_path, [-1, 3, 8, 8], [-1, 3, 64], [1, 3, 15, 15])


@pytest.mark.parametrize(
    ("old", "shape", "new"),
    [
        ([-1, 3, 8, 8], [-1, 3, 64], [1, 3, 4, 16]),
        ([-1, 3, 8, 8], [-1, 3, 64], [1, 3, -1, -1]),
        ([1, 3, 8, 8], [1, -1], [2, 3, 8, 8]),
        ([4, 3, 8, 8], [4, -1], [8, 3, 8, 8]),
    ],
)
def test_a_reshape_that_holds_the_old_size_and_fits_is_a_warning(tmp_path, old, shape, new):
    with pytest.raises(UserWarning, match="may tie the model to its old size"):
        reshaped(tmp_path, old, shape, new)


@pytest.mark.parametrize(
    ("old", "shape", "new", "result"),
    [
        ([-1, 3, 8, 8], [-1, 3, 64], [5, 3, 8, 8], (5, 3, 64)),
        ([-1, 8, 8], [-1, 8], [1, 16, 8], (16, 8)),
        ([1, 3, 8, 8], [1, 3, -1], [1, 3, 16, 16], (1, 3, 256)),
        ([-1, 3, -1, -1], [0, 3, -1], [-1, 3, 4, 4], (-1, 3, 16)),
    ],
)
def test_a_reshape_that_follows_the_size_is_silent(tmp_path, old, shape, new, result):
    assert reshaped(tmp_path, old, shape, new) == result


@pytest.mark.parametrize(("axis", "result"), [(0, (-1, 3, 16)), (1, (-1, 3, -1))])
def test_a_dynamic_batch_read_from_the_tensor_cancels_out(tmp_path, axis, result):
    def shape(program, x):
        dims = program.insert("shape64", [x]).results[0]
        size = program.insert("slice", [dims, [axis], [axis + 1]], {"axes": [0], "decrease_axis": [0]})
        return program.insert("stack", [[size.results[0], 3, -1]]).results[0]

    assert reshaped(tmp_path, [-1, -1, -1], shape, [-1, 48 if axis == 0 else -1, 1]) == result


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

    assert reshaped(tmp_path, [-1, 6], shape, [5, 6]) == (10, 3)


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
