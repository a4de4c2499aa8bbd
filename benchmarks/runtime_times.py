"""runtime_times.py RUNTIME SHAPE OURS THEIRS: print the least time and the optimised ops of two models."""

import json
import re
import sys
import time
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

ROUNDS = 30
runtime, shape, *models = sys.argv[1:]
IMAGE = np.random.default_rng(0).uniform(-1, 1, json.loads(shape)).astype("float32")
Loaded = tuple[Callable[[], Any], list[str]]


def in_openvino(model: Path) -> Loaded:
    import openvino

    settings = {"INFERENCE_PRECISION_HINT": "f32", "INFERENCE_NUM_THREADS": 1}
    compiled = openvino.Core().compile_model(model, "CPU", settings)
    ops = [op.get_rt_info()["layerType"].astype(str) for op in compiled.get_runtime_model().get_ops()]
    return lambda: compiled(IMAGE)[0], [op for op in ops if op != "Const"]


def in_onnxruntime(model: Path) -> Loaded:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    feed = {session.get_inputs()[0].name: IMAGE}
    return lambda: session.run(None, feed)[0], []


def in_lite(model: Path) -> Loaded:
    from paddlelite import lite

    optimiser = lite.Opt()
    optimiser.set_model_file(str(model))
    optimiser.set_param_file(str(model.with_suffix(".pdiparams")))
    optimiser.set_valid_places("x86")
    optimiser.set_optimize_out(str(model.with_suffix("")))
    optimiser.run()
    config = lite.MobileConfig()
    config.set_model_from_file(str(model.with_suffix(".nb")))
    predictor = lite.create_paddle_predictor(config)

    def run() -> Any:
        predictor.get_input(0).from_numpy(IMAGE)
        predictor.run()
        return np.array(predictor.get_output(0).numpy())

    # The file names each op's kernel as TYPE/ALIAS/TARGET/PRECISION/LAYOUT.
    kernels = re.findall(rb"([a-z]\w+)/\w+/\d+/\d+/\d+\0", model.with_suffix(".nb").read_bytes())
    return run, [kernel.decode() for kernel in kernels]


def in_paddle(model: Path) -> Loaded:
    """With its defaults, which turn oneDNN on. It does not tell its ops."""
    from paddle import inference

    config = inference.Config(str(model), str(model.with_suffix(".pdiparams")))
    config.disable_glog_info()
    assert config.mkldnn_enabled()
    predictor = inference.create_predictor(config)

    def run() -> Any:
        predictor.get_input_handle(predictor.get_input_names()[0]).copy_from_cpu(IMAGE)
        predictor.run()
        return predictor.get_output_handle(predictor.get_output_names()[0]).copy_to_cpu()

    return run, []


load = {"lite": in_lite, "onnxruntime": in_onnxruntime, "openvino": in_openvino}.get(runtime, in_paddle)
runs, ops = zip(*(load(Path(model)) for model in models), strict=True)
ours, theirs = (run() for run in runs)
assert np.abs(ours - theirs).max() < 1e-3 * theirs.std(), "the two models compute different things"
least = [np.inf] * 2
for _ in range(ROUNDS):
    for index, run in enumerate(runs):
        start = time.process_time()
        run()
        least[index] = min(least[index], time.process_time() - start)
print(json.dumps({"seconds": least, "ops": [Counter(each) for each in ops]}))
