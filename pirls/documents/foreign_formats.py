"""Model formats that pirls does not write. PIR under such a name would fail later, in another tool."""

import os

from pirls.base.findings import Error

_WRITE_JSON = "write NAME.json"
_VIA_ONNX = "write NAME.onnx with `pirls convert`, and give it to that format's converter"
_ADVICE = {
    suffix: (what, advice)
    for suffixes, what, advice in (
        (".onnx", "an ONNX model", f"{_WRITE_JSON}, and then run `pirls convert NAME.json -o NAME.onnx`"),
        (".ort", "a model in ONNX Runtime's own format", _VIA_ONNX),
        (
            ".pdmodel",
            "a model in Paddle 2's format",
            f"{_WRITE_JSON}, and then run `pirls convert NAME.json -o NAME.pdmodel`",
        ),
        (
            ".pdiparams .pdparams .pdopt .safetensors .ckpt .npz .npy",
            "a file of weights",
            f"{_WRITE_JSON}, and the weights go beside it",
        ),
        (
            ".nb",
            "a Paddle Lite model",
            "write NAME.pdmodel with `pirls convert --target lite`, and give it to `paddle_lite_opt`",
        ),
        (
            ".xml .bin",
            "a part of an OpenVINO or ncnn model",
            "write NAME.pdmodel with `pirls convert --target openvino`, and give it to `ovc`; "
            "ncnn needs NAME.onnx",
        ),
        (".param", "an ncnn model", _VIA_ONNX),
        (".engine .trt .plan", "a TensorRT engine", _VIA_ONNX),
        (".pb .pbtxt .tflite .h5 .hdf5 .keras", "a TensorFlow model", _VIA_ONNX),
        (".pt .pth .pt2 .pte .ptl .torchscript", "a PyTorch model", _VIA_ONNX),
        (".mlmodel .mlpackage .mlmodelc", "a Core ML model", _VIA_ONNX),
        (".caffemodel .prototxt", "a Caffe model", _VIA_ONNX),
        (".mnn .rknn .om .dlc .hef .bmodel .kmodel .mindir .gguf", "another runtime's model", _VIA_ONNX),
        (".mlir .mlirbc", "MLIR", "write NAME.pir for text"),
    )
    for suffix in suffixes.split()
}


def refuse_foreign_format(path: str) -> None:
    suffix = os.path.splitext(path)[1].lower()
    if suffix in _ADVICE:
        what, advice = _ADVICE[suffix]
        raise Error(f"cannot write {path}: {suffix} names {what}, not a PIR program; {advice}")
