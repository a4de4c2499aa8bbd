"""An ONNX model holds its weights, or owns one data file. No save of it touches a `.pdiparams`."""

import errno
import os
import shutil
from pathlib import Path

import numpy as np
import pytest

import pirls
from pirls.cli.main import main
from pirls.formats.onnx import encoding

DATA = "m.onnx.data"


def numbers(first):
    return np.arange(first, first + 512, dtype="float32")


def model(first=0):
    program = pirls.loads("// pir version=4\n{\n}\n")
    data = {"name": "x", "shape": [-1, 512], "dtype": "float32", "place": "undefined"}
    [x] = program.insert("data", [], data).results
    added = program.insert("add", [x, program.add_parameter("w", numbers(first))])
    program.insert("fetch", added.results, {"name": "y"})
    return program


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pirls.save(model(), "src")
    Path("src/inference.yml").write_text("mine")


@pytest.fixture
def large(monkeypatch):
    """Saves as if the weights were past protobuf's limit."""

    def save(first, path="m.onnx"):
        with monkeypatch.context() as patch:
            patch.setattr(encoding, "LARGEST_FILE", 1000)
            pirls.save(model(first), path)

    return save


def files():
    return {path.as_posix(): path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def opset_of(path):
    [imported] = encoding._MESSAGES["Model"].FromString(Path(path).read_bytes()).opset_import
    return imported.version


@pytest.mark.parametrize(
    ("command", "written", "opset"),
    [
        ("convert src -o m.onnx", ["m.onnx", "inference.yml"], 17),
        ("convert src -o src/inference.onnx --opset 11", ["src/inference.onnx"], 11),
        ("convert src --target onnx -o new", ["new/inference.onnx", "new/inference.yml"], 17),
        ("edit src --shape x=1,512 -o src/M.ONNX --opset 19", ["src/M.ONNX"], 19),
    ],
)
def test_one_file_holds_the_model_and_its_weights(command, written, opset):
    Path("m.pdiparams").write_bytes(b"another model's")
    before = files()
    assert main(command.split()) == 0
    after = files()
    assert (before.items() < after.items(), after.keys() - before) == (True, {*written})
    assert (numbers(0).tobytes() in after[written[0]], opset_of(written[0])) == (True, opset)


def test_an_argument_overrides_the_configured_opset():
    Path("pirls.toml").write_text("opset = 13")
    assert main(["convert", "src", "-o", "a.onnx"]) == main(["convert", "src", "-o", "a.pir"]) == 0
    pirls.save(pirls.load("src"), "b.onnx")
    pirls.save(pirls.load("src"), "c.onnx", opset=17)
    assert [opset_of(f"{name}.onnx") for name in "abc"] == [13, 13, 17]


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("convert src -o m.onnx --opset 10", "from 11 to 19, not 10"),
        ("edit src -o m.onnx --opset 0", "from 11 to 19, not 0"),
        ("check src --target onnx --opset 20", "from 11 to 19, not 20"),
        ("convert src --opset 17", "only for ONNX"),
        ("edit src -o m.json --opset 17", "only for ONNX"),
        ("check src --target lite --opset 17", "the target is lite"),
        ("convert src -o m.onnx --paddle 3.0", "reads .onnx files"),
        ("convert src --target onnx -o m.json", "name a .onnx file"),
        ("convert bare.json -o m.onnx", "bare.pdiparams is missing"),
    ],
)
def test_wrong_usage_writes_nothing(capsys, command, cause):
    shutil.copy("src/inference.json", "bare.json")
    before = files()
    assert main(command.split()) == 2
    assert (cause in capsys.readouterr().err, files()) == (True, before)


@pytest.mark.parametrize("name", ["m.onnx", "link.onnx"])
def test_a_data_file_is_replaced_with_its_model_and_never_left_stale(large, name):
    before = files()
    for first in (0, 1):
        large(first)
        assert files().keys() - before == {"m.onnx", DATA}
        assert files()[DATA].startswith(numbers(first).tobytes())
    os.symlink("m.onnx", "link.onnx")
    pirls.save(model(2), name)
    assert files().keys() - before == {"m.onnx", "link.onnx"}
    assert numbers(2).tobytes() in files()["m.onnx"]


@pytest.mark.parametrize(
    ("move", "cause"),
    [(shutil.copy, "old.onnx uses too"), (os.rename, "old.onnx uses"), (None, "holds other")],
)
def test_a_data_file_that_is_not_the_models_alone_stays(large, move, cause):
    large(0)
    move("m.onnx", "old.onnx") if move else os.remove("m.onnx")
    before = files()
    with pytest.raises(pirls.Error, match=cause):
        large(1)
    assert files() == before
    pirls.save(model(1), "m.onnx")
    assert files()[DATA] == before[DATA]
    large(0)  # the same weights can be shared


def test_a_full_disk_leaves_the_old_pair(large, monkeypatch):
    large(0)
    before, room = files(), [None]

    def fsync(_):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()

    monkeypatch.setattr(os, "fsync", fsync)
    with pytest.raises(pirls.Error, match=f"{DATA}: No space"):
        large(1)
    assert files() == before
