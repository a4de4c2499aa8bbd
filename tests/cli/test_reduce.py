"""`pirls reduce --command`, and what the commands that run a model say without a runtime."""

import shutil
import sys

import pytest

import pirls as api
from dev import ROOT
from pirls.runner.shell import quoted

CONVERTER = """import sys
text = open(sys.argv[1]).read()
for op in ("leaky_relu", "softmax"):
    if op in text:
        sys.exit(f"cannot convert {op}")
"""
COMMAND = ("--command", f"{quoted(sys.executable)} converter.py {{}}")


@pytest.fixture(autouse=True)
def files(pirls):
    shutil.copytree(ROOT / "examples" / "classifier", pirls.folder / "classifier")
    (pirls.folder / "converter.py").write_text(CONVERTER)


def test_the_failing_op_is_left(pirls):
    status, out, _ = pirls(
        "reduce", "classifier", *COMMAND, "--fail-regex", "convert leaky", "-o", "small.json"
    )
    assert (status, out) == (0, "Wrote small.json: 4 ops, of 51 ops.\n")
    assert api.load(pirls.folder / "small.json").find("fetch(leaky_relu(data))")
    assert pirls("check", "small.json")[0] == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--command", "echo {}", "-o", "small.json"], "does not fail"),
        (["--command", "echo", "-o", "small.json"], "needs {} in the place of the model"),
        (["--command", "exit 1 {}", "--fail-regex", "never said", "-o", "small.json"], "without a match"),
        (["--command", f"{quoted(sys.executable)} nosuch.py {{}}", "-o", "small.json"], "fails on any model"),
        ([*COMMAND, "-o", "classifier"], "would replace"),
        ([*COMMAND, "-o", "classifier/inference.pir"], "or its weights"),
    ],
)
def test_refusals_write_nothing(pirls, arguments, message):
    before = {path: path.read_bytes() for path in pirls.folder.rglob("*.*")}
    status, _, err = pirls("reduce", "classifier", *arguments)
    assert status == 2
    assert message in err
    assert {path: path.read_bytes() for path in pirls.folder.rglob("*.*")} == before


@pytest.mark.parametrize("command", [["run"], ["compare", "model.pir"], ["opt", "--pass", "any_pass"]])
def test_without_the_runtime_it_says_what_to_install(pirls, command):
    status, _, err = pirls(*command, "model.json", "--python", sys.executable)
    assert status == 2
    assert "pip install paddlepaddle" in err
