"""An engine for pirls's runner: ONNX's own checker in full, and then ONNX Runtime."""

import onnx
from in_runtime import with_onnxruntime

VERSION = with_onnxruntime.VERSION


def load(model, weights):
    onnx.checker.check_model(model, full_check=True)
    return with_onnxruntime.load(model, weights)
