"""`run`, `compare` and `reduce` on ONNX Runtime, with files from pirls and from elsewhere."""

import subprocess

import numpy as np
import pytest

import pirls as api
from pirls.formats.onnx import encoding
from tests.oracle.runtimes import python_of
from tests.oracle.test_runner import CLASSIFIER, ops_of, saved

pytestmark = pytest.mark.xdist_group("running-onnx")
ONNX, BOTH = ["onnx"], ["paddle", "onnx"]
# As older converters do, it lists its weight among the inputs.
DOUBLING = """<ir_version: 7, opset_import: ["" : 13]>
doubling (float[N, 3] input, float[1] two) => (float[N, 3] output) <float[1] two = {2}>
{ output = Mul(input, two) }"""


def foreign(path, text):
    script = "import onnx, sys; onnx.save(onnx.parser.parse_model(sys.argv[1]), sys.argv[2])"
    subprocess.run([python_of("onnx"), "-c", script, text, path], check=True)


def test_a_model_agrees_with_its_onnx_as_convert_advises_even_with_a_data_file(pirls, tmp_path, monkeypatch):
    status, _, hint = pirls("convert", CLASSIFIER, "-o", "m.onnx", on=[])
    assert status == 0
    monkeypatch.setattr(encoding, "LARGEST_FILE", 1000)
    api.save(api.load(CLASSIFIER), tmp_path / "m.onnx")
    assert (tmp_path / "m.onnx.data").exists()
    status, out, err = pirls(*hint.split("`")[1].split()[1:], on=BOTH)
    assert (status, "B: m.onnx on ONNX Runtime" in out, "second size" in out) == (0, True, True), out + err


def test_a_file_from_another_converter_runs_and_pairs_by_order(pirls, tmp_path):
    foreign(tmp_path / "m.onnx", DOUBLING)
    np.save(tmp_path / "x.npy", given := np.arange(6, dtype="f").reshape(2, 3))
    assert pirls("run", "m.onnx", "--feed", "input=x.npy", "-o", "out.npz", on=ONNX)[0] == 0
    assert (np.load(tmp_path / "out.npz")["output"] == 2 * given).all()
    for factor, expected in ((2.0, 0), (3.0, 1)):
        saved(tmp_path / "m.pir", [-1, 3], lambda op, x, factor=factor: op("scale", x, factor))
        status, _, err = pirls("compare", "m.pir", "m.onnx", "--runtime", "onnxruntime", on=ONNX)
        assert (status, '"output" of B is taken for "y" of A, by their order' in err) == (expected, True)


def test_a_file_that_is_cut_short_is_named(pirls, tmp_path):
    file = saved(tmp_path / "m.onnx", [3], lambda op, x: op("tanh", x))
    file.write_bytes(file.read_bytes()[:-5])
    status, _, err = pirls("run", "m.onnx", on=ONNX)
    assert (status, "m.onnx: it is cut short" in err) == (2, True)


def test_reduce_keeps_the_op_that_fails(pirls, tmp_path):
    def build(op, x):
        return op("exp", op("reshape", op("tanh", op("sin", x)), [7]))

    saved(tmp_path / "m.pir", [-1], build)
    command = "reduce m.pir -o small.pir --runtime onnxruntime --shape x=5"
    status, out, err = pirls(*command.split(), on=ONNX)
    assert status == 0, out + err
    assert {*ops_of(tmp_path / "small.pir")} & {"sin", "tanh", "reshape", "exp"} == {"reshape"}
