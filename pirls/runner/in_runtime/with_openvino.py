"""OpenVINO on the CPU, in full precision."""

import openvino

from .arrays import Arrays, Predictor

VERSION = openvino.__version__.partition("-")[0]


def load(model: str, weights: str) -> Predictor:
    """OpenVINO finds the weights by the model's name."""
    compiled = openvino.Core().compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    request = compiled.create_infer_request()

    def run(feed: Arrays) -> Arrays:
        results = request.infer(feed)
        return {port.any_name: results[port] for port in compiled.outputs}

    return run
