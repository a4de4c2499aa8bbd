"""ONNX Runtime on the CPU."""

import onnxruntime

from .arrays import Arrays, Predictor

VERSION = onnxruntime.__version__


def load(model: str, weights: str) -> Predictor:
    """The model holds its weights, or names their file."""
    session = onnxruntime.InferenceSession(model, providers=["CPUExecutionProvider"])
    names = [port.name for port in session.get_outputs()]

    def run(feed: Arrays) -> Arrays:
        given = {port.name: feed[port.name] for port in session.get_inputs()}
        return dict(zip(names, session.run(None, given), strict=True))

    return run
