"""Builds the benchmark's programs. Run it with Paddle's Python: `paddle_side.py STEM LAYERS|vision`."""

import sys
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


def main(stem: str, kind: str) -> None:
    paddle.enable_static()
    program = paddle.static.Program()
    with paddle.static.program_guard(program, paddle.static.Program()):
        if kind == "vision":
            classify_images()
        else:
            train_transformer(int(kind))
    paddle.base.core.serialize_pir_program(program, f"{stem}.json", True, False, True)
    Path(f"{stem}.pir").write_text(str(program), encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
