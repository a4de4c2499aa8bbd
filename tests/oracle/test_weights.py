"""Weights that Paddle saved are never an error, and each of their tensors is really compared."""

import shutil

import numpy as np
import pytest

import pirls
from pirls.weights.headers import stored_tensors

TENSOR_COUNTS = {"dtypes": 14, "shapes": 3, "names": 5, "passing": 1, "repeated": 2, "state": 3, "lod": 2}


@pytest.fixture(scope="module")
def saved(paddle, release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("weights")
    paddle(release).run("save_weights.py", folder)
    return folder


def test_only_what_the_predictor_refuses_is_reported(saved):
    findings = [found for found in pirls.check(saved) if found.severity == "error" or "weights" in found.rule]
    assert [(found.path, found.severity, found.rule) for found in findings] == [
        (str(saved / name), "warning", "unportable-weights") for name in ("repeated.json", "state.json")
    ]


def test_every_tensor_is_read(saved):
    for name, count in TENSOR_COUNTS.items():
        with open(saved / f"{name}.pdiparams", "rb") as stream:
            assert len(list(stored_tensors(stream))) == count, name
        assert [found.rule for found in pirls.check(saved / f"{name}.pdiparams")] == ["wrong-file"]


def test_a_missing_byte_is_found_in_every_file(saved, tmp_path):
    copy = shutil.copytree(saved, tmp_path / "cut")
    files = list(copy.rglob("*.pdiparams"))
    for file in files:
        file.write_bytes(file.read_bytes()[:-1])
    errors = [found.message for found in pirls.check(copy) if found.severity == "error"]
    assert len(errors) == len(files) == len(TENSOR_COUNTS) + 4
    assert all("is truncated" in message for message in errors)


def test_what_paddle_saved_is_saved_byte_for_byte(saved, tmp_path):
    for weights in saved.rglob("*.pdiparams"):
        pirls.save(pirls.load(weights.with_suffix(".json")), tmp_path / "copy.json")
        for suffix in (".json", ".pdiparams"):
            assert (tmp_path / f"copy{suffix}").read_bytes() == weights.with_suffix(suffix).read_bytes()


def test_weights_that_pass_through_numpy_get_the_headers_that_paddle_writes(saved, tmp_path):
    for name in ("dtypes", "shapes", "names", "repeated"):
        program = pirls.load(saved / f"{name}.json")
        for key, weights in program.weights.items():
            if "float8" not in weights.dtype and weights.dtype != "bfloat16":
                program.weights[key] = np.asarray(weights)
        pirls.save(program, tmp_path / "copy.json")
        assert (tmp_path / "copy.pdiparams").read_bytes() == (saved / f"{name}.pdiparams").read_bytes()
