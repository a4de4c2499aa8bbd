"""What ONNX must get right beyond its drawn forms."""

import subprocess
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

import pirls
from tests.oracle.runtimes import python_of, run_models
from tests.targets.building import Builder
from tests.targets.cases.detection import COUNTS, INDEXES, ROWS, boxes, scores
from tests.targets.test_onnx_file import MODEL
from tests.targets.trials import Trials

QUANTIZER = Path(__file__).with_name("in_paddle") / "quantize.py"
INT8 = 3


def clipped_to_an_edge(b):
    """As R-CNN's boxes are, so that some have no area."""
    operands = b.input(boxes(b, [2, 16]).clip(6, 9)), b.input(scores(b, [2, 2, 16])), None
    given = {"score_threshold": 0.1, "nms_top_k": -1, "keep_top_k": 100, "nms_threshold": 0.5}
    return b.results("multiclass_nms3", *operands, types=[ROWS, INDEXES, COUNTS], normalized=True, **given)


def test_boxes_without_an_area_are_suppressed_as_in_paddle(tmp_path):
    with closing(Trials(tmp_path)) as trials:
        models = trials.accepted([Builder(f"flat-{n}", ("", clipped_to_an_edge, 0)) for n in range(3)])
        assert len(models) == 3
        assert [*trials.faults(models, "onnx")] == []


def _quantizing(b, name, x, scale, axis):
    given = {"bit_length": 8, "qmin": -128, "qmax": 127, "round_type": 0, "only_observer": False}
    operands = x, b.parameter(scale), b.parameter(0 * scale), None, None
    types = [("float32", x.shape), *[("float32", [1])] * 3]
    return b.op(name, *operands, types=types, quant_axis=axis, is_test=True, **given)


@pytest.mark.parametrize("axis", [-1, 0, 1])
def test_quantization_gives_the_numbers_of_paddle_2(tmp_path, axis):
    """Paddle 3 is no oracle: its predictor drops the pair, and its executor quantizes twice."""
    numbers = np.random.default_rng(axis + 1)
    x, scale = (
        numbers.normal(size=(3, 3, 8)).astype("f"),
        numbers.uniform(1, 2, 1 if axis < 0 else 3).astype("f"),
    )
    np.savez(tmp_path / "given.npz", x=x, scale=scale, axis=axis)
    subprocess.run([python_of("paddle2"), QUANTIZER, tmp_path], check=True, capture_output=True)
    integers, restored = np.load(tmp_path / "found.npy")

    def build(b):
        quantized = _quantizing(b, "quantize_linear", b.input(x, dynamic=()), scale, axis)
        sources = quantized, b.parameter(integers), b.parameter(integers + 0.5)
        return [quantized, *(_quantizing(b, "dequantize_linear", each, scale, axis) for each in sources)]

    model = Builder("quantized", ("", build, 0))
    pirls.save(model.program, path := tmp_path / "m.onnx")
    [found] = run_models("onnx", [(path, model.feed)])
    half = (scale.reshape(-1, *[1] * (2 - axis)) if axis >= 0 else scale) / 254
    np.testing.assert_allclose([*found.values()], [integers, restored, restored, restored + half], 1e-5, 1e-6)
    graph = MODEL.FromString(path.read_bytes()).graph
    assert [node.op_type for node in graph.node if "Linear" in node.op_type] == [
        "QuantizeLinear",
        *["DequantizeLinear"] * 2,
    ]
    assert integers.astype("int8").tobytes() in [
        each.raw_data for each in graph.initializer if each.data_type == INT8
    ]
