"""`pirls edit` and `pirls.edit`. What the results compute is tested in `oracle/test_cutting.py`."""

import os

import numpy as np
import pytest

import pirls as api
from dev import ROOT

T = "tensor<2xf32>"
X = f'(%0) = "pd_op.data" () {{dtype:float32,name:"x",place:Place(cpu),shape:[2]}} : () -> {T}'


def unary(result, name, operand, attributes=""):
    return f'(%{result}) = "pd_op.{name}" (%{operand}) {{{attributes}}} : ({T}) -> {T}'


def fetch(operand):
    return unary(99, "fetch", operand, 'col:0,name:"out"')


def edited(folder, lines, **options):
    """The names of the ops that are left."""
    (folder / "in.pir").write_text("\n".join(["// pir version=1 trainable=true", "{", X, *lines, "}"]))
    api.edit(folder / "in.pir", folder / "out.json", **options)
    return " ".join(op.name.partition(".")[2] for op in api.load(folder / "out.json").walk())


@pytest.fixture
def net(pirls):
    """The example as a model's folder, with weights, an unused parameter and a configuration."""
    program = api.load(pirls.folder / "model.json")
    for index, (name, value) in enumerate(program.parameters.items()):
        program.weights[name] = np.full(value.shape, index, "float32")
    program.add_parameter("spare", np.zeros(1000, "float32"))
    api.save(program, pirls.folder / "net")
    (pirls.folder / "net" / "inference.yml").write_text(
        "Global: {model_name: m}\nHpi: {backend_configs: {tensorrt: {dynamic_shapes: {x: []}}}}"
    )
    (pirls.folder / "net" / "README.md").write_text("max and xy")
    return pirls.folder / "net"


def test_report_names_each_value_and_what_changed(pirls):
    status, out, err = pirls("edit", "model.json", "-o", "cut.json", "--outputs", "y=%4", "--rename", "x=in")
    assert status == 0
    assert [" ".join(line.split()) for line in out.splitlines() if not line.startswith("size")] == [
        "%4 is pd_op.add in /Linear/: tensor<-1x3xf32>",
        "",
        "before after",
        "inputs x: float32 [-1, 4] in: float32 [-1, 4]",
        "outputs fetch_name_0: float32 [-1, 3] y: float32 [-1, 3]",
        "ops 28 6",
        "parameters 2 2",
        "",
        "Wrote cut.json",
    ]
    assert err == "warning: model.pdiparams is missing, so the result has no weights\n"


def test_a_bare_number_is_the_id_in_json(pirls):
    assert pirls("edit", "model.json", "-o", "a.json", "--outputs", "5")[1].startswith("5 is %4, pd_op.add")


def test_prune_drops_weights_and_the_folder_is_copied(pirls, net):
    status, out, err = pirls("edit", "net", "-o", "slim", "--prune", "--rename", "x=image")
    assert status == 0
    assert err.endswith(f"run `pirls compare net{os.sep}inference.json slim{os.sep}inference.json`\n")
    assert "note: copied inference.yml" in out
    assert 'inference.yml:2: the model has no input "x"; it has "image"' in err
    assert [*api.load(pirls.folder / "slim").weights] == ["linear_0.b_0", "linear_0.w_0"]
    (pirls.folder / "slim" / "inference.yml").write_text("mine")
    assert "note:" not in pirls("edit", "net", "-o", "slim", "--rename", "x=image")[1]
    assert (pirls.folder / "slim" / "inference.yml").read_text() == "mine"


def test_names_swap_in_place_and_weights_follow(net):
    api.edit(net, net, rename={"linear_0.b_0": "linear_0.w_0", "linear_0.w_0": "linear_0.b_0"})
    weights = api.load(net).weights
    assert np.asarray(weights["linear_0.w_0"]).tolist() == [0, 0, 0]
    assert np.asarray(weights["linear_0.b_0"]).tolist() == [[1, 1, 1]] * 4


def test_a_new_input_may_take_the_name_of_one_that_goes(pirls):
    with pytest.warns(UserWarning, match="no parameter is left|has no weights"):
        api.edit(pirls.folder / "model.json", pirls.folder / "a.pir", inputs={"x": "%9"})
    program = api.load(pirls.folder / "a.pir")
    assert {name: value.shape for name, value in program.inputs.items()} == {"x": (-1, 3)}
    assert not program.parameters


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--outputs y", 'named "y"\n  inputs: x\n  outputs: fetch_name_0\n  parameters: linear_0.b_0, '),
        ("--shape y=1", 'no input named "y"\n  inputs: x\n'),
        ("--rename y=z", 'named "y"'),
        ("--outputs %3,%4", "repeat the option"),
        ("--outputs %99", "has %0 to %25"),
        ("--outputs 4", "write %4"),
        ("--outputs %10", "inside a region of `pd_op.if`, so it may never be computed; use one of that op's"),
        ("--inputs a=%arg_0", "inside a region of `pd_op.while`"),
        ("--inputs x=%4", 'the name "x" is taken by one of the inputs'),
        ("--outputs x=%4", 'the name "x" is taken by one of the inputs'),
        ("--outputs linear_0.b_0=%4", "is taken by one of the parameters"),
        ("--rename linear_0.b_0=linear_0.w_0", "is taken by one of the parameters"),
        ("--add-outputs fetch_name_0=%4", 'already has the output "fetch_name_0"'),
        ("--outputs a=%3 --outputs a=%4", 'the name "a" is given twice'),
        ("--inputs a=%4 --inputs b=%4", "%4 is made an input twice"),
        ("--inputs %4", "expected a name and a value"),
        ("--rename x", "expected the old name and the new one"),
    ],
)
def test_bad_options_write_nothing(pirls, options, message):
    status, out, err = pirls("edit", "model.pir", "-o", "out", *options.split())
    assert (status, out) == (2, "")
    assert message in err
    assert not (pirls.folder / "out").exists()


def test_weights_that_do_not_fit_stop_the_edit(pirls, net):
    weights = net / "inference.pdiparams"
    weights.write_bytes(weights.read_bytes()[:-8])
    status, _, err = pirls("edit", "net", "-o", "out", "--prune")
    assert status == 1
    assert "is truncated" in err
    assert not (pirls.folder / "out").exists()


def test_a_shape_that_cannot_work_is_not_written(pirls):
    status, _, err = pirls("edit", "model.pir", "-o", "out.json", "--shape", "x=1,5")
    assert status == 1
    assert err.startswith("model.pir:5:")
    assert "at %3: " in pirls("edit", "model.json", "-o", "out.json", "--shape", "x=1,5")[2]
    assert not (pirls.folder / "out.json").exists()


def test_a_new_input_takes_its_shape_from_an_input_that_goes(net):
    with pytest.warns(UserWarning, match="no parameter is left"):
        api.edit(net, net / "a.json", shape={"x": [7, 4]}, inputs={"h": "%10"})
    assert api.load(net / "a.json").inputs["h"].shape == (7, 3)


def test_an_old_error_does_not_stop_the_edit(tmp_path):
    with pytest.warns(UserWarning, match="keeps 1 error"):
        assert edited(tmp_path, [unary(1, "softmax", 0), fetch(1)], rename={"x": "y"}) == "data softmax fetch"


WRITING = [unary(1, "tanh", 0), unary(2, "relu_", 1), unary(3, "exp", 1), unary(4, "sin", 0), fetch(3)]


@pytest.mark.parametrize(
    ("options", "left"),
    [
        ({"prune": True}, "data tanh relu_ exp fetch"),
        ({"outputs": ["out"]}, "data tanh relu_ exp fetch"),
        ({"outputs": ["%4"]}, "data sin fetch"),
        ({"outputs": ["%1"]}, "data tanh assign fetch"),
        ({"inputs": {"y": "%1"}}, "data relu_ exp fetch"),
        ({"add_outputs": {"again": "out"}}, "data tanh relu_ exp sin fetch assign fetch"),
    ],
)
def test_a_write_in_place_stays_only_for_those_that_read_it(tmp_path, options, left):
    assert edited(tmp_path, WRITING, **options) == left


def test_an_input_cannot_part_values_that_share_a_later_write(tmp_path):
    lines = [unary(1, "tanh", 0), unary(2, "relu_", 1), unary(3, "exp_", 1), fetch(2)]
    with pytest.raises(api.Error, match="shares memory"):
        edited(tmp_path, lines, inputs={"y": "%2"})


def test_without_outputs_nothing_can_be_pruned(tmp_path):
    with pytest.raises(api.Error, match="has no outputs"):
        edited(tmp_path, [unary(1, "tanh", 0)], prune=True)


@pytest.mark.parametrize(
    "options",
    [{"shape": {"x": "1,4"}}, {"shape": {"x": [None, 4]}}, {"inputs": ["%4"]}, {"outputs": [4.0]}],
)
def test_python_refuses_arguments_of_the_wrong_kind(net, options):
    with pytest.raises(api.Error, match=r"needs .*, but got"):
        api.edit(net, net / "a.json", **options)


def test_a_result_that_inference_does_not_compute_is_refused(tmp_path):
    program = api.loads("\n".join(["// pir version=4 trainable=true", "{", X, "}"]))
    for is_test in (True, False):
        dropout = program.insert("dropout", [program.inputs["x"], None, 0.5], {"is_test": is_test})
    program.insert("fetch", dropout.results[:1], {"name": "y"})
    api.save(program, tmp_path / "in.json")
    with pytest.raises(api.Error, match=r"computes its `mask` only in training; its main result is %2$"):
        api.edit(tmp_path / "in.json", tmp_path / "out.json", outputs=["%3"])
    assert "result 1 of pd_op.dropout" in str(
        api.edit(tmp_path / "in.json", tmp_path / "out.json", outputs=["%6"])
    )


def test_a_model_without_weights_is_told_of_those_that_lie_at_the_output(pirls, net):
    (pirls.folder / "bare.json").write_bytes((net / "inference.json").read_bytes())
    status, _, err = pirls("edit", "bare.json", "-o", "net", "--rename", "x=image")
    assert (status, "goes with the old net" in err) == (0, True)


def test_info_and_edit_name_a_conflict_alike(pirls):
    conflict = pirls("edit", "model.json", "-o", "out", "--shape", "x=1,5")[2].splitlines()[0]
    assert "at %3: " in conflict
    assert conflict in pirls("info", "model.json", "--shape", "x=1,5")[2]


@pytest.mark.parametrize(
    "options", [{"rename": {"x": "\udcf1"}}, {"outputs": {"\udcf1": "%4"}}, {"inputs": {"\udcf1": "%4"}}]
)
def test_a_name_that_paddle_could_not_read_is_refused(pirls, options):
    with pytest.raises(api.Error, match="can be written as UTF-8"):
        api.edit(pirls.folder / "model.json", pirls.folder / "out.json", **options)


def test_a_label_that_a_batch_file_has_cut_short_is_refused(tmp_path):
    with pytest.raises(api.Error, match="no input would be left"):
        api.edit(ROOT / "examples/classifier", tmp_path / "cut.json", outputs={"features": "1"})
    assert not [*tmp_path.iterdir()]


def test_no_comparison_is_suggested_where_no_feed_suits_both(pirls):
    assert (
        "pirls compare" in pirls("edit", ROOT / "examples/classifier", "--shape=image=1,3,8,8", "-o", "a")[2]
    )
    assert pirls("edit", "a", "--shape=image=1,3,16,16", "-o", "b")[::2] == (0, "")


def test_one_models_configuration_does_not_reach_another_through_a_working_folder(tmp_path):
    work = tmp_path / "work"
    work.mkdir()
    for name, file in (("a", "a.onnx"), ("b", "b.json")):
        api.edit(ROOT / "examples/classifier", tmp_path / name, prune=True)
        (tmp_path / name / "inference.yml").write_text(f"Global: {{model_name: {name}}}")
        api.save(api.load(tmp_path / name), work / file)
    api.save(api.load(work / "b.json"), tmp_path / "deployed")
    assert (tmp_path / "deployed/inference.yml").read_text() == "Global: {model_name: b}"
