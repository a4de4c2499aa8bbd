"""An engine for pirls's runner: Paddle2ONNX, and then ONNX Runtime."""

import onnxruntime
import paddle2onnx

VERSION = paddle2onnx.__version__


def load(model, weights):
    exported = f"{model}.onnx"
    paddle2onnx.export(model, weights, exported, opset_version=17, optimize_tool="None")
    session = onnxruntime.InferenceSession(exported)

    def run(feed):
        results = session.run(None, {port.name: feed[port.name] for port in session.get_inputs()})
        return dict(zip([port.name for port in session.get_outputs()], results, strict=True))

    return run
