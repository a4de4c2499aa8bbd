"""ONNX Runtime on the CPU."""

import onnxruntime

from .arrays import Arrays, Predictor

VERSION = onnxruntime.__version__


def load(model: str, weights: str) -> Predictor:
    """The model holds its weights, or names their file."""
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    names = [port.name for port in session.get_outputs()]
    for port in session.get_outputs():
        if not port.type.startswith("tensor(") or port.type == "tensor(string)":
            raise TypeError(
                f'pirls takes only tensors of numbers, and the output "{port.name}" is {port.type}'
            )

    def run(feed: Arrays) -> Arrays:
        given = {port.name: feed[port.name] for port in session.get_inputs()}
        return dict(zip(names, session.run(None, given)))  # noqa: B905 - for Python 3.8

    return run
