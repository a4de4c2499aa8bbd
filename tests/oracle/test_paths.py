"""Runtimes get models whose paths are not ASCII, with such a folder for temporary files too."""

import shutil

import pytest

from dev import ROOT
from tests.cli.conftest import Command
from tests.oracle.runtimes import python_of


@pytest.fixture
def pirls(tmp_path):
    shutil.copytree(ROOT / "examples" / "classifier", tmp_path / "模型 é")
    (temp := tmp_path / "张三").mkdir()

    def run(*args, on):
        pythons = [f"--python={python_of(each)}" for each in on]
        status, out, err = Command(tmp_path)(*args, *pythons, env={"TMPDIR": str(temp)})
        assert status == 0, err
        return out

    return run


def test_paddle_and_onnx_runtime_agree(pirls):
    pirls("convert", "模型 é", "-o", "导出.onnx", on=[])
    out = pirls("compare", "模型 é", "导出.onnx", on=["paddle", "onnx"])
    assert "A: 模型 é" in out
    assert "agrees" in out


def test_passes_run(pirls):
    out = pirls("opt", "模型 é", "--pass", "conv2d_bn_fuse_pass", on=["paddle"])
    assert ("pd_op.conv2d" in out, "pd_op.batch_norm" in out) == (True, False)
