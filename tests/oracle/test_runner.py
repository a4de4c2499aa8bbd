"""`run`, `compare`, `reduce` and `opt`, as a person types them, on the real runtimes."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import pirls as api
from dev import ROOT, executable
from tests.cli.conftest import Command
from tests.oracle.runtimes import python_of
from tests.targets.building import EMPTY

pytestmark = [pytest.mark.xdist_group("runner"), pytest.mark.filterwarnings("ignore::UserWarning")]
CLASSIFIER = str(ROOT / "examples" / "classifier" / "inference.json")
DENSE_LAYER = ROOT / "tests" / "data" / "passes" / "dense_layer.pir"
FUSION = "matmul_add_act_fuse_pass"


@pytest.fixture(scope="module")
def large(paddle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("large")
    paddle("3.3.1").run("export_networks.py", folder, "mobilenet_v3")
    return folder / "mobilenet_v3.json"


def saved(path, shape, build):
    """A model whose output is what `build(op, x)` gives."""
    program = api.loads(EMPTY)

    def op(name, /, *operands, **attributes):
        return program.insert(name, operands, attributes).results[0]

    x = op("data", name="x", shape=shape, dtype="float32", place="undefined")
    op("fetch", build(op, x), name="y")
    api.save(program, path)
    return path


def ops_of(path):
    return [op.name.removeprefix("pd_op.") for op in api.load(path).walk()]


def middle(program, name):
    named = [op for op in program.walk() if op.name == name]
    return named[len(named) // 2]


def test_run_gives_the_outputs_for_a_fed_input(pirls, tmp_path):
    saved(tmp_path / "model.pir", [-1, 3], lambda op, x: op("tanh", x))
    np.save(tmp_path / "x.npy", given := np.linspace(-2, 1, 6, dtype="f").reshape(2, 3))
    status, out, err = pirls("run", "model.pir", "--feed", "x=x.npy", "-o", "out.npz")
    assert (status, err) == (0, "")
    assert out == "Ran on Paddle 3.3.1.\ny  float32 [2, 3]  from -0.964028 to 0.761594\n"
    np.testing.assert_allclose(np.load(tmp_path / "out.npz")["y"], np.tanh(given), rtol=1e-6)


def test_run_makes_up_weights_and_indices_in_range(pirls, tmp_path):
    program = api.loads(EMPTY)
    ids = program.insert("data", [], {"name": "ids", "shape": [-1, -1], "dtype": "int64", "place": "cpu"})
    table = program.add_parameter("table", np.zeros([3, 4], "f"))
    program.insert("fetch", program.insert("embedding", [*ids.results, table]).results, {"name": "y"})
    api.save(program, tmp_path / "model.json")
    (tmp_path / "model.pdiparams").unlink()
    status, out, err = pirls("run", "model.json")
    assert status == 0
    assert "made-up ones for 1 parameter" in err
    assert 'made up "ids": int64 [1, 64] from 0 to 2' in err
    assert re.search(r"y  float32 \[1, 64, 4\]  from -0\.\d+ to 0\.\d+", out)


def test_run_names_the_first_op_that_makes_a_nan(pirls, tmp_path):
    saved(tmp_path / "model.pir", [4], lambda op, x: op("exp", op("acosh", op("tanh", x))))
    status, out, err = pirls("run", "model.pir")
    assert status == 0
    assert "4 NaN" in out
    assert re.search(r"first op that gives a NaN is at model.pir:5\b.*acosh", err)


def test_run_names_the_op_that_fails_and_its_cure(pirls):
    status, _, err = pirls("run", CLASSIFIER, on=["3.0.0"])
    assert status == 1
    assert re.search(r"fails on Paddle 3.0.0: .*\n  at .*leaky_relu.*\n  help: .*--paddle 3.0", err)


def test_run_says_what_to_install(pirls):
    status, _, err = pirls("run", CLASSIFIER, "--runtime", "lite")
    assert status == 2
    assert "pip install paddlelite" in err


def endless(path):
    flag = "{dtype:bool,place:Place(cpu),shape:[1],stop_gradient:[true],value:1} : () -> tensor<1xb>"
    path.write_text(f"""{{
    (%always) = "pd_op.full" () {flag}
    (%x) = "pd_op.data" () {{dtype:float32,name:"x",place:Place(cpu),shape:[2]}} : () -> tensor<2xf32>
    (%last) = "pd_op.while" (cond=%always, inputs=%x) {{
    ^%each
        (%again) = "pd_op.full" () {flag}
        (%next) = "pd_op.sin" (%each) {{}} : (tensor<2xf32>) -> tensor<2xf32>
        () = "cf.yield" (%again, %next) {{}} : (tensor<1xb>, tensor<2xf32>) ->
    }}
    (%y) = "pd_op.fetch" (%last) {{col:0,name:"y"}} : (tensor<2xf32>) -> tensor<2xf32>
}}""")


def processes_in(folder):
    """The runtime's command line holds its temporary folder."""
    listed = subprocess.run(["ps", "-A", "-ww", "-o", "args="], capture_output=True, text=True, check=True)
    return [line for line in listed.stdout.splitlines() if f"{folder}{os.sep}pirls-" in line]


def test_a_hang_ends_at_the_time_limit(pirls, tmp_path):
    endless(tmp_path / "loop.pir")
    status, _, err = pirls("run", "loop.pir", "--timeout", "2")
    assert status == 1
    assert "no result after 2 s" in err
    assert not processes_in(tmp_path / "scratch")


def test_a_request_to_end_leaves_nothing_behind(tmp_path):
    endless(tmp_path / "loop.pir")
    process = Command(tmp_path).start(
        "run", "loop.pir", "--python", python_of("paddle"), env={"TMPDIR": str(tmp_path)}
    )
    while len(processes_in(tmp_path)) < 2:  # the runtime, and its copy that runs the model
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.1)
    process.terminate()
    process.communicate()
    assert process.returncode == 130
    assert [each.name for each in tmp_path.iterdir()] == ["loop.pir"]
    assert not processes_in(tmp_path)


def test_reduce_takes_a_large_model_to_the_op_that_fails_with_onednn(pirls, large, tmp_path):
    program = api.load(large)
    [value] = middle(program, "pd_op.hardswish").results
    resized = program.insert("nearest_interp", [value], {"scale": [2.0, 2.0]}, after=value.op)
    value.replace_all_uses(resized.results[0], keep=[resized])
    api.save(program, tmp_path / "model.json")
    assert len(ops_of(tmp_path / "model.json")) > 300
    status, _, err = pirls("reduce", "model.json", "--runtime", "onednn", "-o", "small.json")
    assert status == 0, err
    ops = ops_of(tmp_path / "small.json")
    assert len(ops) <= 8
    assert "nearest_interp" in ops
    status, _, again = pirls("run", "small.json", "--runtime", "onednn")
    assert status == 1
    assert all("ConvertPirAttribute2RuntimeAttribute not support" in said for said in (err, again))
    assert "--target onednn" in again


def test_reduce_keeps_a_segmentation_fault(pirls, tmp_path):
    status, _, err = pirls("reduce", CLASSIFIER, "--runtime", "onednn", "-o", "small.json")
    assert status == 0, err
    ops = ops_of(tmp_path / "small.json")
    assert len(ops) <= 8
    assert {"conv2d", "leaky_relu"} <= {*ops}
    status, _, again = pirls("run", "small.json", "--runtime", "onednn")
    assert status == 1
    assert all("Segmentation fault" in said for said in (err, again))


def test_reduce_keeps_the_smallest_so_far_at_ctrl_c(large, tmp_path):
    slow = "grep -q hardswish {} && sleep 0.5 && exit 3"
    process = Command(tmp_path).start(
        "reduce", str(large), "--command", f"if {slow}; then :; fi", "-o", "small.json"
    )
    assert any(b"still fail" in line for line in process.stderr)
    process.send_signal(signal.SIGINT)
    out, _ = process.communicate()
    assert process.returncode == 130
    assert b"interrupted" in out
    assert "hardswish" in ops_of(tmp_path / "small.json")
    assert len(ops_of(tmp_path / "small.json")) < len(ops_of(large))


def test_compare_finds_one_changed_attribute(pirls, large, tmp_path):
    program = api.load(large)
    changed = middle(program, "pd_op.batch_norm_")
    changed.set_attribute("epsilon", 0.5)
    api.save(program, tmp_path / "changed.pir")
    [line] = [
        number
        for number, text in enumerate((tmp_path / "changed.pir").read_text().splitlines(), 1)
        if "epsilon:0.5" in text
    ]
    status, out, _ = pirls("compare", str(large), "changed.pir")
    assert status == 1
    assert re.search(rf"whose result does not:\n  A: .*batch_norm_.*\n  B: changed.pir:{line}\b", out)
    assert pirls("compare", str(large), "changed.pir", "--atol", "1e9")[0] == 0


def test_compare_finds_the_op_behind_values_that_are_computed_twice(pirls, tmp_path):
    for name in ("tanh", "sin"):
        saved(
            tmp_path / f"{name}.pir", [8], lambda op, x, f=name: op(f, op("add", op("exp", x), op("exp", x)))
        )
    status, out, _ = pirls("compare", "tanh.pir", "sin.pir")
    assert status == 1
    assert re.search(r"whose result does not:\n  A: .*tanh\(.*\n  B: .*sin\(", out)


def test_compare_sees_past_a_mask_and_feeds_a_square_negative_numbers(pirls, tmp_path):
    def masked(op, x):
        return op("concat", [x, op("full", shape=[4], value=-1e9, dtype="float32", place="cpu")], 0)

    saved(tmp_path / "a.pir", [40], lambda op, x: masked(op, op("pow", x, y=3.0)))
    saved(tmp_path / "b.pir", [40], lambda op, x: masked(op, op("abs", op("pow", x, y=3.0))))
    assert pirls("compare", "a.pir", "b.pir")[0] == 1


def test_a_pdmodel_without_parameters_runs(pirls, tmp_path):
    saved(tmp_path / "model.pdmodel", [4], lambda op, x: op("tanh", x))
    assert pirls("run", "model.pdmodel", on=["paddle2"])[0] == 0


def test_compare_finds_where_two_releases_differ(pirls, tmp_path):
    def sample(op, x):
        grid = op("reshape", op("scale", op("round", x), 0.5), [1, 4, 4, 2])
        return op("exp", op("grid_sample", op("tanh", x), grid, mode="nearest"))

    saved(tmp_path / "model.pir", [1, 8, 2, 2], sample)
    status, out, _ = pirls("compare", "model.pir", on=["3.0.0", "3.3.1"])
    assert status == 1
    assert re.search(r"whose result does not:\n  A: model.pir:\d+.*grid_sample", out)


@pytest.mark.parametrize("target", ["paddle2", "lite", "openvino"])
def test_compare_passes_a_model_against_its_pdmodel_as_convert_advises(pirls, large, target):
    status, _, hint = pirls("convert", str(large), "--target", target, "-o", "old.pdmodel", on=[])
    assert status == 0
    command = re.sub(r" --python \S+", "", hint.split("`")[1]).split()[1:]
    status, out, err = pirls(*command, on=["paddle", target])
    assert status == 0, out + err
    assert re.search("agrees within|identical", out)


def test_a_pass_test_is_one_file_for_filecheck(tmp_path):
    [command] = re.findall(r"// RUN: (.*)", DENSE_LAYER.read_text())
    folders = [Path(python_of("paddle")).parent, executable(Path(sys.prefix), "pirls").parent]
    environment = os.environ | {"PATH": os.pathsep.join([*map(str, folders), os.environ["PATH"]])}

    def status(line):
        line = line.replace("%s", str(DENSE_LAYER))
        return subprocess.run(line, shell=True, env=environment, cwd=tmp_path).returncode

    assert status(command) == 0
    assert status(command.replace(FUSION, "dead_code_elimination_pass")) == 1


def test_opt_says_why_a_pattern_did_not_match(pirls, tmp_path):
    program = api.load(DENSE_LAYER)
    program.insert("fetch", middle(program, "pd_op.matmul").results, {"name": "product"})
    (tmp_path / "shared.pir").write_text(api.dumps(program))
    status, out, err = pirls("opt", "shared.pir", "--pass", FUSION, "--why")
    assert status == 0
    assert '"pd_op.matmul"' in out
    reasons = [line for line in err.splitlines() if line.startswith("why: ")]
    assert "has 2 users, and the pattern allows 1" in reasons[0]
    assert len(reasons) == len({*reasons})


def test_opt_suggests_the_nearest_pass(pirls):
    status, _, err = pirls("opt", str(DENSE_LAYER), "--pass", "matmul_add_act_fuse")
    assert status == 2
    assert f"`{FUSION}`" in err


def test_opt_shows_the_shapes_that_paddle_infers_for_short_ops(pirls, tmp_path):
    (tmp_path / "short.pir").write_text("%x = data(shape=[-1, 4])\n%y = concat([%x, %x], 1)\nfetch(%y)")
    passes = "dead_code_elimination_pass{level=1,mode=a},shape_optimization_pass"
    status, out, err = pirls("opt", "short.pir", "--pass", passes)
    assert status == 0, err
    assert "-> tensor<-1x8xf32> { (shape[S0, 8], data[NULL]) }" in out


def test_opt_gives_a_result_that_paddle_cannot_save(pirls):
    status, out, err = pirls(
        "opt", str(DENSE_LAYER.with_name("loop_grad.pir")), "--pass", "dead_code_elimination_pass"
    )
    assert status == 0, err
    assert '"pd_op.tanh_grad"' in out


def test_opt_blames_no_pass_for_what_paddle_cannot_load(pirls, tmp_path):
    lone = '(%y) = "pd_op.add" (%x) {} : (tensor<2xf32>) -> tensor<2xf32>'
    (tmp_path / "lone.pir").write_text(f"%x = data(shape=[2])\n{lone}\nfetch(%y)")
    status, _, err = pirls("opt", "lone.pir", "--pass", FUSION)
    assert status == 2
    assert "cannot load lone.pir, so no pass is at fault: `pd_op.add` takes 2 operands" in err


def test_opt_folds_constants_in_the_predictor(pirls, tmp_path):
    saved(
        tmp_path / "model.pir",
        [2],
        lambda op, x: op("add", x, op("exp", op("full", shape=[2], value=1.0, dtype="float32", place="cpu"))),
    )
    status, out, err = pirls("opt", "model.pir", "--pass", "constant_folding_pass")
    assert status == 0, err
    assert '"pd_op.add"' in out
    assert '"pd_op.exp"' not in out
    assert "pirls_unused" not in out


def test_openvinos_output_has_the_models_name_among_its_several(pirls, tmp_path):
    saved(tmp_path / "m.pir", [2, 4], lambda op, x: op("assign", op("relu", x)))
    api.save(api.load(tmp_path / "m.pir"), tmp_path / "m.pdmodel", target="openvino")
    assert pirls("run", "m.pdmodel", "--runtime", "openvino", "-o", "out.npz", on=["openvino"])[0] == 0
    assert [*np.load(tmp_path / "out.npz")] == ["y"]
