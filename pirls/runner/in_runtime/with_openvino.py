"""OpenVINO on the CPU, in full precision."""

import openvino

from .arrays import Arrays

VERSION = openvino.__version__.partition("-")[0]


def run(model: str, weights: str, feed: Arrays) -> Arrays:
    """It finds the weights by the model's name."""
    compiled = openvino.Core().compile_model(model, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    results = compiled(feed)
    return {port.any_name: results[port] for port in compiled.outputs}
