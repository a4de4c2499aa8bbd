"""The main job: print a model, edit the text, convert it, and have Paddle run the result."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from dev import executable

# One input for each branch of the model.
INPUTS = ["[[1, 2, 3, 4], [0.5, -1, 0, 2]]", "[[-1, -2, -3, 4], [0.5, -1, 0, -2]]"]


class Model:
    def __init__(self, paddle, release, folder):
        self.paddle, self.release, self.folder = paddle, release, folder
        paddle.run("export_model.py", folder / "model")
        self.text = (folder / "model.pir").read_text(encoding="utf-8")
        self.outputs = self.run(folder / "model.json")

    def run(self, program):
        printed = self.paddle.run("run_model.py", program, self.folder / "model.pdiparams", *INPUTS)
        return [number for output in json.loads(printed.splitlines()[-1]) for row in output for number in row]

    def run_text(self, text, folder):
        (folder / "edited.pir").write_text(text, encoding="utf-8")
        pirls = executable(Path(sys.prefix), "pirls")
        subprocess.run([pirls, "check", "edited.pir"], cwd=folder, check=True)
        convert = [pirls, "convert", "edited.pir", "-o", "edited.json", "--from-paddle", self.release[:3]]
        subprocess.run(convert, cwd=folder, check=True)
        return self.run(folder / "edited.json")


@pytest.fixture(scope="session")
def model(paddle, release, tmp_path_factory):
    return Model(paddle(release), release, tmp_path_factory.mktemp("model"))


def test_converted_print_gives_the_original_outputs(model, tmp_path):
    assert '"pd_op.if"' in model.text
    assert '"pd_op.while"' in model.text
    assert model.run_text(model.text, tmp_path) == model.outputs


def test_edited_attribute_shifts_the_outputs(model, tmp_path):
    assert model.text.count("bias:0.25,") == 1
    outputs = model.run_text(model.text.replace("bias:0.25,", "bias:10.25,"), tmp_path)
    assert outputs == pytest.approx([number + 10 for number in model.outputs], abs=1e-5)


def test_edit_inside_the_loop_applies_on_every_pass(model, tmp_path):
    assert model.text.count("value:2}") == 1
    outputs = model.run_text(model.text.replace("value:2}", "value:4}"), tmp_path)
    assert outputs == pytest.approx([(number - 0.25) * 2**3 + 0.25 for number in model.outputs], abs=1e-4)
