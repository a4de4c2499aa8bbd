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
        return {_name_of(port): results[port] for port in compiled.outputs}

    return run


def _name_of(output: openvino.ConstOutput) -> str:
    """An output also takes the names of the copies before it. Its node is called after the model's own."""
    own = output.node.friendly_name.rpartition("/")[0]
    return str(own if own in output.names else output.any_name)
