"""`convert` brings in what Paddle 2.6.2 exports, and the result gives that release's outputs."""

from pathlib import Path

import numpy as np
import pytest

import pirls as api
from pirls.formats.pdmodel.encoding import ProgramDesc
from tests.cli.conftest import Command
from tests.oracle.runtimes import disagreement, python_of, run_on_one_predictor

pytestmark = pytest.mark.xdist_group("translating")
NAMES = ("classifier", "branch", "loop")
# Another batch is another count of rounds, and the other sign another branch.
FEEDS = [{"x": np.random.default_rng(0).random((n, 3, 8, 8), "float32") * k} for n, k in ((1, 9), (3, -9))]


@pytest.fixture(scope="module")
def exports(paddle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("legacy")
    paddle("2.6.2").run("export_legacy.py", folder)
    age(folder / "classifier/inference.pdmodel")
    return folder


def age(file):
    """As from before `prelu` had a layout, and before scalars were 0-d."""
    program = ProgramDesc.FromString(file.read_bytes())
    [prelu] = (op for op in program.blocks[0].ops if op.type == b"prelu")
    prelu.attributes.remove(next(each for each in prelu.attributes if each.name == b"data_format"))
    for variable in program.blocks[0].variables:
        if variable.type.HasField("tensor") and not variable.type.tensor.tensor.dims:
            variable.type.tensor.tensor.dims.append(1)
    file.write_bytes(program.SerializeToString())


def test_exports_keep_their_outputs_as_json_and_onnx(exports, pirls, tmp_path, release):
    def outputs(runtime, folder, suffix):
        return run_on_one_predictor(runtime, [(folder / n / f"inference{suffix}", FEEDS) for n in NAMES])

    for name in NAMES:
        assert pirls("convert", exports / name, "-o", f"{name}/", on=[release])[0] == 0
        assert [f for f in api.check(tmp_path / name) if f.severity != "hint"] == []
        model = tmp_path / name / "inference.onnx"
        if name == "classifier":
            assert pirls("convert", exports / name / "inference.pdmodel", "-o", model, on=[release])[0] == 0
        else:
            api.save(api.load(tmp_path / name), model)
    expected = outputs("paddle2", exports, ".pdmodel")
    for runtime, suffix in (("paddle", ".json"), ("onnx", ".onnx")):
        for name, wanted, found in zip(NAMES, expected, outputs(runtime, tmp_path, suffix), strict=True):
            assert not isinstance(wanted, str) and not isinstance(found, str), (name, wanted, found)
            assert [*map(disagreement, wanted, found, [runtime] * 2)] == [None, None], (name, runtime)


@pytest.mark.parametrize("runtime", ["paddle2", "onnx"])
def test_without_paddle_3_it_says_what_to_install(exports, tmp_path, runtime):
    status, _, err = Command(tmp_path)(
        "convert", exports / "loop", "-o", "m.json", "--python", python_of(runtime)
    )
    assert (status, "pip install" in err, "paddlepaddle" in err) == (2, True, True)
    assert not Path(tmp_path, "m.json").exists()


@pytest.mark.parametrize(
    ("output", "options"),
    [
        ("m.json", "--python PYTHON_WITH_PADDLE_2 --python {}"),
        ("m.onnx", "--python {} --python PYTHON_WITH_ONNX"),
        ("m.pdmodel", "--python {} --python PYTHON_WITH_PADDLE_2"),
    ],
)
def test_the_hint_keeps_the_python_that_was_named(exports, tmp_path, release, output, options):
    status, _, err = Command(tmp_path)(
        "convert", exports / "classifier", "-o", output, "--python", python_of(release)
    )
    assert status == 0, err
    assert err.endswith(f"{options.format(python_of(release))}`\n")
