"""Saves models with unusual weights into a folder."""

import sys
from pathlib import Path

import numpy as np
import paddle
from paddle import inference, nn, static

DTYPES = [
    "bool",
    "int8",
    "uint8",
    "int16",
    "int32",
    "int64",
    "float16",
    "bfloat16",
    "float32",
    "float64",
    "complex64",
    "complex128",
    "float8_e4m3fn",
    "float8_e5m2",
]
ZERO = nn.initializer.Constant(0)
folder = Path(sys.argv[1])


class Unusual(nn.Layer):
    def __init__(self):
        super().__init__()
        self.conv, self.norm = nn.Conv2D(2, 3, 1), nn.BatchNorm2D(3)
        self.first, self.second, self.unused = nn.Linear(4, 4), nn.Linear(4, 4), nn.Linear(1, 7)
        self.second.weight = self.first.weight
        self.register_buffer("kept", paddle.ones([4]))
        self.register_buffer("passing", paddle.ones([1, 4]), persistable=False)

    def forward(self, x):
        x = self.second(self.first(self.norm(self.conv(x)))) + self.kept + self.passing
        x = x + paddle.arange(4, dtype="float32").exp()
        return self.first(x) if x.mean() > 0 else self.second(x)


def save_layer(name, layer):
    layer.eval()
    spec = [static.InputSpec([None, 2, 4, 4], "float32")]
    paddle.jit.save(paddle.jit.to_static(layer, spec, full_graph=True), str(folder / name / "inference"))
    config = inference.Config(
        *(str(folder / name / file) for file in ("inference.json", "inference.pdiparams"))
    )
    config.disable_mkldnn()
    config.enable_save_optim_model(True)
    inference.create_predictor(config)


def save_static(name, tensors, *, change=lambda values, x: None):
    """`tensors` holds a name and a tensor for each `builtin.parameter`."""
    main = static.Program()
    with static.program_guard(main, static.Program()), static.scope_guard(static.Scope()):
        x = static.data("x", [2], "float32")
        values = []
        for key, tensor in tensors:
            values.append(paddle.pir.core.create_parameter(tensor.dtype, tensor.shape, key, initializer=ZERO))
            static.global_scope().var(key).get_tensor()._share_data_with(tensor.get_tensor())
        extra = change(values, x) or []
        outputs = [paddle.assign(value) for value in (x, *values, *extra)]
        static.save_inference_model(str(folder / name), [x], outputs, static.Executor(), program=main)


def add_lod(values, x):
    static.global_scope().var("a").get_tensor().set_lod([[0, 1, 2], [0, 1, 3]])


def drop_first(values, x):
    values[0].persistable = False


def repeat_first(values, x):
    again = paddle._pir_ops.parameter("a")
    again.persistable = True
    return [again]


def add_state(values, x):
    state = static.data("aa", [5], "float32")
    state.persistable = True
    static.global_scope().var("aa").get_tensor().set(np.ones(5, "float32"), paddle.CPUPlace())
    return [state]


save_layer("unusual", Unusual())
save_layer("fused", nn.Sequential(nn.Conv2D(2, 3, 1), nn.BatchNorm2D(3), nn.Flatten(), nn.Linear(48, 2)))
typed = [(dtype, paddle.ones([2, 3]).astype(dtype)) for dtype in DTYPES]
shaped = [(f"w{n}", paddle.to_tensor(np.ones(s, "float32"))) for n, s in enumerate([(), (0, 3), (300, 1)])]
named = [(name, paddle.ones([n + 1])) for n, name in enumerate(["w_10", "w_2", "W", "权重", "é"])]
pair = [("a", paddle.ones([3, 2])), ("b", paddle.ones([4]))]
paddle.enable_static()
save_static("dtypes", typed)
save_static("shapes", shaped)
save_static("names", named)
save_static("passing", pair, change=drop_first)
save_static("repeated", pair, change=repeat_first)
save_static("state", pair, change=add_state)
save_static("lod", pair, change=add_lod)
