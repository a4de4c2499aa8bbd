"""Builds the benchmark's programs. Run it with Paddle's Python: `paddle_side.py STEM KIND [LAYERS]`."""

import sys
from collections.abc import Callable
from pathlib import Path

import paddle

VISION_MODELS = (
    "alexnet",
    "densenet121",
    "googlenet",
    "inception_v3",
    "mobilenet_v1",
    "mobilenet_v2",
    "mobilenet_v3_large",
    "resnet50",
    "resnext50_32x4d",
    "shufflenet_v2_x1_0",
    "squeezenet1_1",
    "vgg16",
)


def train_transformer(layers: int) -> None:
    tokens = paddle.static.data("x", [-1, 16, 64], "float32")
    model = paddle.nn.TransformerEncoder(paddle.nn.TransformerEncoderLayer(64, 4, 128), layers)
    paddle.optimizer.AdamW(parameters=model.parameters()).minimize(model(tokens).mean())


def classify_images() -> None:
    for name in VISION_MODELS:
        side = 299 if name == "inception_v3" else 224
        model = getattr(paddle.vision.models, name)()
        model.eval()
        model(paddle.static.data(f"{name}_image", [-1, 3, side, side], "float32"))


def encode_images(blocks: int) -> None:
    """One chain with an output and few weights, whose shapes are partly computed."""
    nn = paddle.nn
    value = paddle.static.data("x", [-1, 8, 4, 4], "float32")
    for _ in range(blocks):
        stem = nn.Sequential(nn.Conv2D(8, 8, 3, padding=1), nn.BatchNorm2D(8), nn.Hardswish())
        encoder = nn.TransformerEncoderLayer(16, 2, 16)
        stem.eval()
        encoder.eval()
        value = encoder(stem(value).flatten(2)).reshape([paddle.shape(value)[0], 8, 4, 4])
    paddle._pir_ops.fetch(value, "out", 0)


def encode_any_size(blocks: int) -> None:
    """Every block computes with the sides of an image of any size."""
    nn = paddle.nn
    value = paddle.static.data("x", [-1, 8, -1, -1], "float32")
    for block in range(blocks):
        stem = nn.Sequential(nn.Conv2D(8, 8, 3, 1 + (block % 8 == 0), 1), nn.BatchNorm2D(8), nn.Hardswish())
        encoder = nn.TransformerEncoderLayer(8, 2, 16)
        stem.eval()
        encoder.eval()
        image = stem(value)
        value = encoder(image.flatten(2).transpose([0, 2, 1])).transpose([0, 2, 1])
        value = value.reshape([0, 8, paddle.shape(image)[2], paddle.shape(image)[3]]) + image
    paddle._pir_ops.fetch(value, "out", 0)


KINDS: dict[str, Callable[..., None]] = {
    "adamw": train_transformer,
    "vision": classify_images,
    "encoder": encode_images,
    "any-size": encode_any_size,
}


def main(stem: str, kind: str, *layers: str) -> None:
    paddle.enable_static()
    program, startup = paddle.static.Program(), paddle.static.Program()
    with paddle.static.program_guard(program, startup):
        KINDS[kind](*map(int, layers))
    if kind == "encoder":
        paddle.static.Executor(paddle.CPUPlace()).run(startup)
        paddle.static.pir_io.save_vars_pir(dirname="", main_program=program, filename=f"{stem}.pdiparams")
    paddle.base.core.serialize_pir_program(program, f"{stem}.json", True, False, True)
    Path(f"{stem}.pir").write_text(str(program), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
