"""Paddle computes what it should from the models that the examples and the editing API write."""

import runpy
import sys
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest

import pirls

EXAMPLES = Path(__file__).parents[2] / "examples"
# Each script's further arguments, the output to expect, an op, how many of it are left, and of parameters.
SCRIPTS = {
    "normalize_input": ([], "normalized", "pd_op.divide", 2, 12),
    "replace_hardswish": ([], "original", "pd_op.hardswish", 0, 12),
    "drop_layer": (["/Conv2D_1"], "dropped", "pd_op.conv2d", 2, 10),
    "fold_batch_norm": ([], "original", "pd_op.add", 3, 6),
}
ROW = [0.1, -2, 3, 4, 5, 6, 7, 1e-9]
# An op's operands and attributes, and what NumPy makes of them. A dtype stands for the input, cast to it.
CONSTANTS = {
    "number": ("add", ["float32", 2], {}, lambda x: x + 2),
    "number_first": ("subtract", [0.1, "float32"], {}, lambda x: 0.1 - x),
    "infinity": ("maximum", ["float32", -np.inf], {}, lambda x: x),
    "list": ("multiply", ["float32", ROW], {}, lambda x: x * np.float32(ROW)),
    "doubles": ("multiply", ["float64", ROW], {}, lambda x: x * ROW),
    "double": ("multiply", ["float64", 0.1], {}, lambda x: x * 0.1),
    "integers": ("add", ["int32", [*range(8)]], {}, lambda x: x + np.arange(8, dtype="int32")),
    "long": ("add", ["int64", 2**40 + 1], {}, lambda x: x + 2**40 + 1),
    "longs": ("add", ["int64", [2**40 + 1] * 8], {}, lambda x: x + 2**40 + 1),
    "flags": ("logical_and", ["bool", [True, False] * 4], {}, lambda x: x & ([True, False] * 4)),
    "shape": ("reshape", ["float32", [-1, 64]], {}, lambda x: x.reshape(-1, 64)),
    "axes": ("max", ["float32", [1, 2]], {}, lambda x: x.max((1, 2))),
    "axis": ("concat", [["float32", "float32"], 1], {}, lambda x: np.concatenate([x, x], 1)),
    "indexes": ("gather", ["float32", [2, 0], 1], {}, lambda x: x[:, [2, 0]]),
    "slice": (
        "slice",
        ["float32", [1], [3]],
        {"axes": [2], "infer_flags": [1], "decrease_axis": []},
        lambda x: x[:, :, 1:3],
    ),
    "bounds": ("clip", ["float32", -1, 2], {}, lambda x: x.clip(-1, 2)),
    "factor": ("scale", ["float64", 0.1], {}, lambda x: x * 0.1),
}
ARRAYS = {
    dtype: np.arange(-100, 200).reshape(150, 2).astype(dtype)
    for dtype in ("bool", "int8", "uint8", "int32", "int64", "float16", "float64")
}


def save_constants(folder):
    program = pirls.load(folder / "net.json")

    def value(given):
        if isinstance(given, str):
            return program.insert("cast", [program.inputs["x"]], {"dtype": given}).results[0]
        return [*map(value, given)] if isinstance(given, list) else given

    for key, (name, operands, attributes, _) in CONSTANTS.items():
        program.insert("fetch", program.insert(name, value(operands), attributes).results[:1], {"name": key})
    for dtype, array in ARRAYS.items():
        cast = program.insert("cast", [program.add_parameter(f"{dtype}.w", array)], {"dtype": "float32"})
        program.insert("fetch", cast.results, {"name": f"from_{dtype}"})
    pirls.save(program, folder / "constants.json")


@pytest.fixture(scope="module")
def folder(paddle, release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    paddle(release).run("export_convnet.py", folder)
    for name, (arguments, *_) in SCRIPTS.items():
        with patch.object(sys, "argv", ["", f"{folder}/net.json", f"{folder}/{name}.json", *arguments]):
            runpy.run_path(str(EXAMPLES / f"{name}.py"))
    save_constants(folder)
    paddle(release).run("run_edited.py", folder, *SCRIPTS, "constants")
    return folder


@pytest.mark.parametrize("name", SCRIPTS)
def test_example(folder, name):
    _, expected, op_name, ops, parameters = SCRIPTS[name]
    program = pirls.load(folder / f"{name}.json")
    assert [found for found in pirls.check(program) if found.severity != "hint"] == []
    assert (sum(op.name == op_name for op in program.walk()), len(program.weights)) == (ops, parameters)
    (output,) = np.load(folder / f"{name}.npz").values()
    assert output.std() > 0.01
    np.testing.assert_allclose(output, np.load(folder / "expected.npz")[expected], rtol=1e-4, atol=1e-4)
    assert len((EXAMPLES / f"{name}.py").read_text().splitlines()) < 25


@pytest.mark.parametrize("key", CONSTANTS)
def test_inserted_constant(folder, key):
    _, operands, _, compute = CONSTANTS[key]
    dtype = next((each for each in operands if isinstance(each, str)), "float32")
    expected = compute(np.load(folder / "expected.npz")["x"].astype(dtype))
    np.testing.assert_array_equal(np.load(folder / "constants.npz")[key], expected, strict=True)


def test_added_parameters(folder):
    outputs = np.load(folder / "constants.npz")
    for dtype, array in ARRAYS.items():
        np.testing.assert_array_equal(outputs[f"from_{dtype}"], array.astype("float32"))
