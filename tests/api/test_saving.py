import os
import subprocess
import sys
import tracemalloc
from contextlib import nullcontext

import numpy as np
import pytest

import pirls
from pirls.cli.main import main
from tests.models.test_weights import header

TEXT = """// pir version=4 trainable=true
{
    (%0) = "builtin.parameter" () {parameter_name:"w",persistable:[true]} : () -> tensor<3xf32>
    (%1) = "builtin.parameter" () {parameter_name:"b",persistable:[true]} : () -> tensor<3xf32>
    (%2) = "pd_op.add" (%0, %1) {} : (tensor<3xf32>, tensor<3xf32>) -> tensor<3xf32>
    (%3) = "pd_op.fetch" (%2) {col:0,name:"y"} : (tensor<3xf32>) -> tensor<3xf32>
}"""
B, W = np.float32([1, 2, 3]), np.float32([4, 5, 6])
STORED = header(3) + B.tobytes() + header(3) + W.tobytes()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "net.json").write_text(pirls.dumps(pirls.loads(TEXT)) + "\n")
    (tmp_path / "net.pdiparams").write_bytes(STORED)
    return tmp_path


def files(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def numbers(program):
    return {name: np.asarray(weights).tolist() for name, weights in program.weights.items()}


def renamed(path="net.json"):
    program = pirls.load(path)
    program.parameters["w"].op.set_attribute("parameter_name", "a")
    return program


def weights_rules(program):
    return [finding.rule for finding in pirls.check(program) if "weights" in finding.rule]


def test_an_unchanged_model_saves_byte_for_byte(folder):
    pirls.save(pirls.load("net.json"), "out")
    assert files(folder / "out") == {
        "inference.json": (folder / "net.json").read_bytes(),
        "inference.pdiparams": STORED,
    }


@pytest.mark.parametrize("path", ["net.json", ".", "other.json", "other.pir"])
def test_weights_follow_a_rename_and_outlive_their_file(path):
    program = renamed()
    held = program.weights["a"]
    for _ in range(2):
        pirls.save(program, path)
        assert numbers(program) == numbers(pirls.load(path)) == {"a": [4, 5, 6], "b": [1, 2, 3]}
    assert held.tobytes() == W.tobytes()


def test_parameters_are_added_replaced_and_erased():
    program = pirls.load("net.json")
    old = program.parameters["w"]
    old.replace_all_uses(program.add_parameter("copy", program.weights["w"]))
    old.op.erase()
    array = np.float32([7])
    program.weights["b"] = array
    array[0] = 0
    assert weights_rules(program) == []
    pirls.save(program, "net.json")
    assert numbers(pirls.load("net.json")) == {"copy": [4, 5, 6], "b": [7]}
    assert weights_rules("net.json") == []


@pytest.mark.parametrize("dtype", ["?", "i1", "u1", "i2", ">i4", "i8", "f2", ">f4", "f8", "c8", "c16"])
@pytest.mark.parametrize("shape", [(), (0, 2), (200, 3)])
def test_any_array_comes_back(dtype, shape):
    array = np.arange(np.prod(shape, dtype=int)).reshape(shape).astype(dtype).T
    program = pirls.load("net.json")
    program.add_parameter("new", array)
    pirls.save(program, "out.json")
    back = np.asarray(pirls.load("out.json").weights["new"])
    assert (back.dtype.name, back.shape, back.tolist()) == (array.dtype.name, array.shape, array.tolist())


@pytest.mark.parametrize("array", [[1.0], None, np.uint32([1]), np.array(["a"])])
def test_what_is_no_array_changes_nothing(array):
    program = pirls.load("net.json")
    with pytest.raises(pirls.Error, match="array"):
        program.weights["w"] = array
    assert numbers(program)["w"] == [4, 5, 6]


def test_bad_weights_stop_only_their_use(folder):
    (folder / "net.pdiparams").write_bytes(STORED[:-1])
    program, before = renamed(), files(folder)
    assert weights_rules(program) == ["damaged-weights"]
    for use in (lambda: program.weights["b"], lambda: pirls.save(program, "out")):
        with pytest.raises(pirls.Error, match=r"net\.pdiparams is truncated"):
            use()
    assert files(folder) == before
    program.weights["a"] = program.weights["b"] = B
    assert weights_rules(program) == []
    pirls.save(program, "net.json")
    assert weights_rules("net.json") == []


@pytest.mark.parametrize("load", [pirls.load, renamed])
def test_a_changed_file_is_never_read(folder, load):
    program = load("net.json")
    (folder / "net.pdiparams").write_bytes(STORED[:-1] + b"\0")
    os.utime("net.pdiparams", (1, 1))
    for use in (lambda: numbers(program), lambda: pirls.save(program, "out.json")):
        with pytest.raises(pirls.Error, match="has changed"):
            use()
    assert sorted(files(folder)) == ["net.json", "net.pdiparams"]


def test_shared_weights_are_never_changed(folder):
    identity = os.stat("net.pdiparams").st_ino
    pirls.save(pirls.load("net.json"), "net.pir")
    before = files(folder)
    for path, other in (("net.pir", "net.json"), ("net.json", "net.pir")):
        with pytest.raises(pirls.Error, match=f"{other} uses too; choose another name, such as net_new"):
            pirls.save(renamed(path), path)
    assert (files(folder), os.stat("net.pdiparams").st_ino) == (before, identity)


@pytest.mark.parametrize("path", ["net.json", "linked.json"])
def test_a_link_shares_weights_too(folder, path):
    (folder / "linked.json").write_bytes((folder / "net.json").read_bytes())
    (folder / "linked.pdiparams").symlink_to("net.pdiparams")
    with pytest.raises(pirls.Error, match="uses too"):
        pirls.save(renamed(path), path)


def test_a_model_behind_a_link_stays_with_its_weights(folder):
    (folder / "latest.json").symlink_to("net.json")
    before = files(folder)
    with pytest.raises(pirls.Error, match=r"a link to the model that uses .*net\.pdiparams"):
        pirls.save(renamed(), "latest.json")
    assert files(folder) == before


@pytest.mark.parametrize("is_done", [False, True])
@pytest.mark.parametrize(("step", "call"), [("fsync", 1), ("fsync", 2), *(("replace", n) for n in (1, 2, 3))])
def test_an_interrupted_save_leaves_one_whole_pair(folder, monkeypatch, step, call, is_done):
    real, calls = getattr(os, step), []

    def interrupted(*arguments):
        calls.append(arguments)
        if len(calls) != call or is_done:
            real(*arguments)
        if len(calls) == call:
            raise KeyboardInterrupt

    monkeypatch.setattr(os, step, interrupted)
    with pytest.raises(KeyboardInterrupt):
        pirls.save(renamed(), "net.json")
    assert sorted(files(folder)) == ["net.json", "net.pdiparams"]
    assert [*numbers(pirls.load("net.json")).values()] == [[4, 5, 6], [1, 2, 3]]


def test_a_model_without_weights(folder):
    pirls.save(pirls.loads(TEXT), "bare.json")
    pirls.save(pirls.loads(TEXT), "net.json")
    program = renamed("bare.json")
    pirls.save(program, "bare.json")
    before = files(folder)
    assert sorted(before) == ["bare.json", "net.json", "net.pdiparams"]
    for unfit in (program, pirls.loads(TEXT.replace("3xf32", "4xf32"))):
        with pytest.raises(pirls.Error, match="do not fit"):
            pirls.save(unfit, "net.json")
    program.weights["a"] = W
    with pytest.raises(pirls.Error, match=r"`b` has no weights: bare\.pdiparams was missing"):
        pirls.save(program, "bare.json")
    assert files(folder) == before


def test_the_last_parameter_takes_the_file_with_it(folder):
    program = pirls.load("net.json")
    for op in reversed([*program.walk()]):
        op.erase()
    pirls.save(program, "net.json")
    assert sorted(files(folder)) == ["net.json"]


def test_saving_streams():
    program = pirls.load("net.json")
    program.add_parameter("large", np.zeros(24 << 20, "uint8"))
    pirls.save(program, "large.json")
    program = renamed("large.json")
    tracemalloc.start()
    pirls.save(program, "large.json")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 6 << 20


def test_numpy_is_not_needed():
    script = """import sys; sys.modules["numpy"] = None; import pirls
p = pirls.load("net.json"); p.weights["w"] = p.weights["b"]; pirls.save(p, "net.json")"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert numbers(pirls.load("net.json"))["w"] == [1, 2, 3]


def test_convert_with_weights(folder, capsys):
    assert main(["convert", "net.json", "-o", "copy.pir", "--with-weights"]) == 0
    assert main(["convert", "copy.pir", "-o", "old.json", "--paddle", "3.0", "--with-weights"]) == 0
    [hint] = capsys.readouterr().err.splitlines()
    assert (files(folder)["old.pdiparams"], "`pirls compare copy.pir old.json" in hint) == (STORED, True)
    os.remove("net.pdiparams")
    for output, words in (("-", "needs files"), ("none.json", "net.pdiparams was missing")):
        assert main(["convert", "net.json", "-o", output, "--with-weights"]) == 2
        assert words in capsys.readouterr().err


@pytest.mark.parametrize(
    "data", [TEXT.encode("utf-8-sig"), TEXT.encode("utf-16"), f"{TEXT}\n// 你好".encode("gbk")]
)
def test_an_unchanged_text_keeps_its_encoding(folder, data):
    (folder / "net.pir").write_bytes(data)
    pirls.save(pirls.load("net.pir"), "copy.pir")
    assert (folder / "copy.pir").read_bytes() == data


@pytest.mark.parametrize("more", ["", "// CHECK: relu\n", "I1229 done\n"])
def test_an_edit_replaces_no_text_that_it_does_not_keep(folder, more):
    (folder / "net.txt").write_text(f"{TEXT}\n{more}")
    program = pirls.load("net.txt")
    program.insert("relu", [program.outputs["y"]])
    with pytest.raises(pirls.Error, match="would be lost") if more else nullcontext():
        pirls.save(program, "net.txt")
    assert ("pd_op.relu" in (folder / "net.txt").read_text()) == (not more)
