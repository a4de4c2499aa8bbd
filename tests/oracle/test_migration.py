"""A model that one Paddle exported and another rejects runs there once it is converted."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

import pirls
from dev import ROOT, executable
from pirls.dialects import catalog
from pirls.dialects.releases import NEWEST

OLD, NEW = "3.0.0", "3.3.1"
INPUT = json.dumps([[[[(c * 16 + h * 4 + w) % 7 - 3 for w in range(4)] for h in range(4)] for c in range(2)]])


def command(folder, *args):
    arguments = [executable(Path(sys.prefix), "pirls"), *args]
    return subprocess.run(arguments, cwd=folder, capture_output=True, encoding="utf-8")


def predict(paddle, folder, program):
    return paddle.attempt("run_model.py", program, "model.pdiparams", INPUT, cwd=folder)


def outputs(paddle, folder, program):
    result = predict(paddle, folder, program)
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout.splitlines()[-1])[0]


def op_names(path):
    return {op.name.removeprefix("pd_op.") for op in pirls.load(path).walk()}


def test_a_new_export_runs_on_an_old_paddle_once_converted(paddle, tmp_path):
    old, new = paddle(OLD), paddle(NEW)
    new.run("export_changed_ops.py", tmp_path / "model")
    changed = {"pool2d", "bicubic_interp", "leaky_relu", "softplus", "group_norm", "repeat_interleave"}
    assert changed <= op_names(tmp_path / "model.json")

    message = "Type of attribute: strides is not right"
    failed = predict(old, tmp_path, "model.json")
    assert failed.returncode != 0
    assert message in failed.stderr
    predicted = command(tmp_path, "check", "model.json", "--paddle", "3.0", "--output-format", "concise")
    assert predicted.returncode == 1
    assert message in predicted.stdout

    assert command(tmp_path, "convert", "model.json", "--paddle", "3.0", "-o", "old.json").returncode == 0
    assert command(tmp_path, "check", "old.json", "--paddle", "3.0").returncode == 0
    expected = pytest.approx(outputs(new, tmp_path, "model.json"), abs=1e-5)
    assert outputs(old, tmp_path, "old.json") == expected
    assert outputs(new, tmp_path, "old.json") == expected


@pytest.fixture
def in_place_model(paddle, tmp_path):
    paddle(OLD).run("export_changed_ops.py", tmp_path / "model", "in-place")
    return tmp_path / "model.json"


def test_an_old_in_place_op_runs_on_a_new_paddle_once_converted(paddle, in_place_model, tmp_path):
    old, new = paddle(OLD), paddle(NEW)
    assert "leaky_relu_" in op_names(in_place_model)

    failed = predict(new, tmp_path, "model.json")
    assert failed.returncode != 0
    assert "negative_slope" in failed.stderr

    assert command(tmp_path, "convert", "model.json", "--paddle", "3.3", "-o", "new.json").returncode == 0
    expected = pytest.approx(outputs(old, tmp_path, "model.json"), abs=1e-5)
    assert outputs(new, tmp_path, "new.json") == expected


def ops_in(node):
    for region in node.get("regions", ()):
        for block in region["blocks"]:
            for op in block["ops"]:
                yield op
                yield from ops_in(op)


def kind_of(attribute):
    kind = attribute["#"].partition(".a_")[2]
    return f"{kind_of(attribute['D'][0])}[]" if kind == "array" and attribute["D"] else kind


def fits_newest(op, signature):
    kinds = {entry["N"]: kind_of(entry["AT"]) for entry in op["A"]}
    return len(op["I"]) == len(signature.operands) and all(
        kinds.get(spec.name) in (spec.kind, "array") for spec in signature.attributes
    )


def values_of(op):
    return {entry["N"]: json.dumps(entry["AT"]).replace("32", "64") for entry in op["A"]}


def assert_same_upgrade(ours, paddles):
    """Return how many ops Paddle left in an older form. Ours must have their values in the newest form."""
    stale = 0
    for our, their in zip(ops_in(ours["program"]), ops_in(paddles["program"]), strict=True):
        if our["#"] == "p":
            continue
        for op in (our, their):
            op.get("OA", []).sort(key=lambda entry: entry["N"])
            if not op["#"].startswith("1."):  # Paddle gives these attributes no order
                op["A"].sort(key=lambda entry: entry["N"])
        signature = catalog.lookup(our["#"].replace("1.", "pd_op.", 1), NEWEST)
        if our["#"].endswith(("_", "_grad")) and signature and not fits_newest(their, signature):
            assert fits_newest(our, signature)
            assert values_of(their).items() <= values_of(our).items()
            assert [use for use in our["I"] if use["%"]] == [use for use in their["I"] if use["%"]]
            their.update(A=our["A"], I=our["I"])
            stale += 1
        assert "regions" in our or our == their
    is_same = ours == paddles
    assert is_same
    return stale


def upgrades(paddle, paths, folder):
    """(path, our upgrade, Paddle's) for each program that Paddle loads."""
    paddle.run("load_and_save.py", folder, *paths)
    for number, path in enumerate(paths):
        if (saved := folder / f"{number}.json").exists():
            yield (
                path,
                json.loads(pirls.dumps(pirls.load(path), paddle="3.3")),
                json.loads(saved.read_bytes()),
            )


@pytest.mark.filterwarnings("ignore:.*changed-behavior")
def test_an_upgrade_equals_paddles_own(paddle, in_place_model, tmp_path):
    paths = [*sorted((ROOT / "tests/data/pairs").glob("3.[012].*/*.json")), in_place_model]
    stale = {path: assert_same_upgrade(*both) for path, *both in upgrades(paddle(NEW), paths, tmp_path)}
    assert {path.stem for path in paths if path not in stale} == {"dtypes_live"}  # it has float8_e5m2
    assert stale[in_place_model] == 1
