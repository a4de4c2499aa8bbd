"""Runs models in one runtime: `run_models.py RUNTIME JOBS.json`, with a list of [model, feed.npz, result].

Each runs in a child, since a runtime may crash. `result` gets `.npz` with the outputs by name and in order,
or `.txt` with the cause of the failure.
"""

import json
import os
import signal
import sys
import traceback
from pathlib import Path

import numpy as np

SECONDS = 120
RUNTIME = sys.argv[1]


def with_paddle(model, feed):
    weights = model.with_suffix(".pdiparams")
    config = inference.Config(str(model), str(weights))
    config.disable_glog_info()
    config.enable_mkldnn() if RUNTIME == "onednn" else config.disable_mkldnn()
    predictor = inference.create_predictor(config)
    assert predictor.get_input_names() == list(feed), predictor.get_input_names()
    for name, array in feed.items():
        predictor.get_input_handle(name).copy_from_cpu(array)
    predictor.run()
    return {name: predictor.get_output_handle(name).copy_to_cpu() for name in predictor.get_output_names()}


def with_openvino(model, feed):
    compiled = openvino.Core().compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    results = compiled(feed)
    return {port.any_name: results[port] for port in compiled.outputs}


def from_lite(array):
    """Its binding gives an array of bools the strides 0."""
    if array.dtype == bool:
        flat = np.lib.stride_tricks.as_strided(array, [array.size], [1])
        return flat.reshape(array.shape).copy()
    return np.array(array)


def with_lite(model, feed):
    config = lite.CxxConfig()
    config.set_model_file(str(model))
    config.set_param_file(str(model.with_suffix(".pdiparams")))
    precisions = (lite.PrecisionType.FP32, lite.PrecisionType.INT64, lite.PrecisionType.INT32)
    kinds = (lite.TargetType.X86, lite.TargetType.Host)
    config.set_valid_places([lite.Place(kind, precision) for precision in precisions for kind in kinds])
    predictor = lite.create_paddle_predictor(config)
    assert predictor.get_input_names() == list(feed), predictor.get_input_names()
    for index, array in enumerate(feed.values()):
        predictor.get_input(index).from_numpy(np.atleast_1d(array))
    predictor.run()
    names = predictor.get_output_names()
    return {name: from_lite(predictor.get_output(index).numpy()) for index, name in enumerate(names)}


def with_paddle2onnx(model, feed):
    exported = str(model.with_suffix(".onnx"))
    weights = str(model.with_suffix(".pdiparams"))
    paddle2onnx.export(str(model), weights, exported, opset_version=17, optimize_tool="None")
    session = onnxruntime.InferenceSession(exported)
    results = session.run(None, {port.name: feed[port.name] for port in session.get_inputs()})
    return dict(zip([port.name for port in session.get_outputs()], results, strict=True))


if RUNTIME == "openvino":
    import openvino
elif RUNTIME == "lite":
    from paddlelite import lite
else:
    from paddle import inference

    if RUNTIME == "paddle2onnx":
        import onnxruntime
        import paddle2onnx
run = globals().get(f"with_{RUNTIME}", with_paddle)

for model, feed, result in json.loads(Path(sys.argv[2]).read_text()):
    if not (child := os.fork()):
        signal.alarm(SECONDS)
        log = os.open(f"{result}.txt", os.O_WRONLY | os.O_CREAT | os.O_TRUNC)
        os.dup2(log, 1)
        os.dup2(log, 2)
        try:
            np.savez(f"{result}.npz", **run(Path(model), dict(np.load(feed))))
        except BaseException:
            traceback.print_exc()
        sys.stderr.flush()
        os._exit(0)
    if status := os.waitpid(child, 0)[1]:
        with open(f"{result}.txt", "a") as log:
            print(f"The process ended with the status {status}.", file=log)
