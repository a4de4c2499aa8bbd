"""Build ops through the Python API with only its required arguments: api_defaults.py OUT.json OP...

Writes the saved ops of each call, and the arguments that the function named after an op requires.
"""

import contextlib
import inspect
import json
import sys
from pathlib import Path

import paddle
import paddle.nn.functional as F
from paddle.vision import ops as vision


def t(*shape, dtype="float32"):
    return paddle.static.data(paddle.utils.unique_name.generate("t"), shape, dtype)


def image():
    return t(2, 6, 12, 12)


def ints(*shape):
    return t(*shape, dtype="int32")


# Required arguments have odd values, so that none passes for a default.
CALLS = {
    "batch_norm": lambda: F.batch_norm(image(), t(6), t(6), t(6), t(6)),
    "layer_norm": lambda: F.layer_norm(image(), [12]),
    "group_norm": lambda: F.group_norm(image(), 3),
    "conv2d": lambda: F.conv2d(image(), t(4, 6, 3, 3)),
    "conv3d": lambda: F.conv3d(t(2, 6, 8, 8, 8), t(4, 6, 3, 3, 3)),
    "conv2d_transpose": lambda: F.conv2d_transpose(image(), t(6, 4, 3, 3)),
    "depthwise_conv2d": lambda: F.conv2d(image(), t(6, 1, 3, 3), groups=6),
    "pool2d": lambda: (F.max_pool2d(image(), 3), F.avg_pool2d(image(), 3)),
    "pool3d": lambda: (F.max_pool3d(t(2, 6, 9, 9, 9), 3), F.avg_pool3d(t(2, 6, 9, 9, 9), 3)),
    "nearest_interp": lambda: F.interpolate(image(), scale_factor=3),
    "bilinear_interp": lambda: F.interpolate(image(), scale_factor=3, mode="bilinear"),
    "bicubic_interp": lambda: F.interpolate(image(), scale_factor=3, mode="bicubic"),
    "linear_interp": lambda: F.interpolate(t(2, 6, 8), scale_factor=3, mode="linear"),
    "trilinear_interp": lambda: F.interpolate(t(2, 6, 4, 4, 4), scale_factor=3, mode="trilinear"),
    "grid_sample": lambda: F.grid_sample(image(), t(2, 4, 4, 2)),
    "embedding": lambda: F.embedding(ints(3), t(9, 4)),
    "prelu": lambda: (F.prelu(image(), t(6)), F.prelu(image(), t(1))),
    "pixel_shuffle": lambda: F.pixel_shuffle(t(1, 9, 4, 4), 3),
    "pixel_unshuffle": lambda: F.pixel_unshuffle(image(), 3),
    "unfold": lambda: F.unfold(image(), 3),
    "pad3d": lambda: F.pad(t(2, 6, 4, 4, 4), [1, 1, 1, 1, 1, 1]),
    "pow": lambda: paddle.pow(image(), 3),
    "topk": lambda: paddle.topk(image(), 3),
    "kthvalue": lambda: paddle.kthvalue(image(), 3),
    "argmax": lambda: (paddle.argmax(image()), paddle.argmax(image(), 1)),
    "argmin": lambda: (paddle.argmin(image()), paddle.argmin(image(), 1)),
    "cumsum": lambda: (paddle.cumsum(image()), paddle.cumsum(image(), 1)),
    "logcumsumexp": lambda: (paddle.logcumsumexp(image()), paddle.logcumsumexp(image(), 1)),
    "logsumexp": lambda: (paddle.logsumexp(image()), paddle.logsumexp(image(), 1)[0]),
    "stack": lambda: paddle.stack([image(), image()]),
    "full": lambda: paddle.full([3], 7),
    "full_int_array": lambda: paddle.reshape(image(), [-1]),
    "arange": lambda: (paddle.arange(3), paddle.arange(0.5, 3.5)),
    "uniform": lambda: paddle.uniform([3]),
    "gaussian": lambda: paddle.randn([3]),
    "nms": lambda: vision.nms(t(5, 4)),
    "roi_align": lambda: vision.roi_align(image(), t(3, 4), ints(2), 7),
    "roi_pool": lambda: vision.roi_pool(image(), t(3, 4), ints(2), 7),
    "psroi_pool": lambda: vision.psroi_pool(t(2, 18, 9, 9), t(3, 4), ints(2), 3),
    "prior_box": lambda: vision.prior_box(image(), image(), [3.0]),
    "generate_proposals": lambda: vision.generate_proposals(
        t(2, 3, 4, 4), t(2, 12, 4, 4), t(2, 2), t(4, 4, 3, 4), t(4, 4, 3, 4), return_rois_num=True
    ),
    "lp_pool2d": lambda: F.lp_pool2d(image(), 3, 3),
    "empty": lambda: paddle.empty([3]),
    "rnn": lambda: paddle.nn.LSTM(7, 9)(t(2, 3, 7)),
}
MODULES = (F, paddle, paddle.linalg, vision)


def required_by(function):
    with contextlib.suppress(TypeError, ValueError):
        parameters = inspect.signature(function).parameters.values()
        return [p.name for p in parameters if p.default is p.empty and p.kind is p.POSITIONAL_OR_KEYWORD]
    return []


def saved(call, path):
    program = paddle.static.Program()
    with paddle.static.program_guard(program, paddle.static.Program()):
        call()
    paddle.base.core.serialize_pir_program(program, str(path), **VERSION)
    return path.read_text()


paddle.enable_static()
VERSION = {"pir_version": 1} if paddle.__version__.startswith("3.0") else {}
out = Path(sys.argv[1])
programs = {name: saved(call, out) for name, call in CALLS.items()}
required = {}
for name in sys.argv[2:]:
    function = next(filter(inspect.isroutine, (getattr(module, name, None) for module in MODULES)), None)
    if function is None:
        continue
    required[name] = required_by(function)
    if name not in CALLS and set(required[name]) <= {"x", "y", "input", "label"}:
        with contextlib.suppress(Exception):  # it takes other tensors than these
            tensors = range(len(required[name]) or 1)
            programs[name] = saved(lambda f=function, n=tensors: f(*(t(3, 3, 3, 3) for _ in n)), out)
out.write_text(json.dumps({"programs": programs, "required": required}))
