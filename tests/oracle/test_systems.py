"""What differs in runtimes on Windows. Neither the model's path nor the temporary folder is ASCII."""

import shutil

import pytest

from dev import ROOT
from tests.cli.conftest import Command
from tests.oracle.runtimes import python_of


@pytest.fixture
def pirls(tmp_path):
    shutil.copytree(ROOT / "examples" / "classifier", tmp_path / "模型 é")
    (temp := tmp_path / "张三").mkdir()

    def run(*args, on, status=0):
        pythons = [f"--python={python_of(each)}" for each in on]
        found, out, err = Command(tmp_path)(*args, *pythons, env={"TMPDIR": str(temp)})
        assert found == status, err
        return err if status else out

    return run


def test_paddle_and_onnx_runtime_agree(pirls):
    pirls("convert", "模型 é", "-o", "导出.onnx", on=[])
    out = pirls("compare", "模型 é", "导出.onnx", on=["paddle", "onnx"])
    assert "A: 模型 é" in out
    assert "agrees" in out


def test_passes_run(pirls):
    out = pirls("opt", "模型 é", "--pass", "conv2d_bn_fuse_pass,constant_folding_pass", on=["paddle"])
    assert ("pd_op.conv2d" in out, "pd_op.batch_norm" in out) == (True, False)


def test_the_names_of_passes_are_found_in_the_library(pirls):
    err = pirls("opt", "模型 é", "--pass", "conv2d_bn_fuse", on=["paddle"], status=2)
    assert "did you mean `conv2d_bn_fuse_pass`" in err
