"""Writing ONNX, and running what was written, beside Paddle2ONNX."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import pirls
from benchmarks.converted import EXPORT, measured, python_of
from benchmarks.processes import PIRLS, median_cost, run
from benchmarks.programs import FOLDER
from benchmarks.table import Row, Setup, heading

_ENCODERS = Path(__file__).with_name("paddle_encoders.py")
_USUAL, _HEAVY = (48, 208), (8, 1976)  # an encoder's layers and width, for 100 MB and for 1.5 GB


def onnx(setup: Setup) -> Iterator[Row | str]:
    with tempfile.TemporaryDirectory(dir=FOLDER) as folder:
        yield from _beside_paddle2onnx(setup, Path(folder))
        yield from _with_heavy_weights(setup, Path(folder))


def _beside_paddle2onnx(setup: Setup, folder: Path) -> Iterator[Row | str]:
    encoder = _encoder(setup, folder / "encoder.json", *_USUAL)
    ops = sum(1 for _ in pirls.load(encoder).walk())
    megabytes = encoder.with_suffix(".pdiparams").stat().st_size / 1e6
    yield heading(f"Writing ONNX for {ops:,} ops and {megabytes:.0f} MB, against Paddle2ONNX")
    ours, theirs = (
        median_cost(setup.repeats, *command, outputs=[file])
        for file, command in _conversions(setup, encoder).items()
    )
    yield Row("Time", ours.seconds, theirs.seconds, 0.3)
    yield Row("Memory", ours.megabytes, theirs.megabytes, 0.2, "MB")

    yield heading("The file in ONNX Runtime, against Paddle2ONNX's")
    run(python_of(setup, "paddle2onnx"), EXPORT, folder, "resnet50")
    resnet = folder / "resnet50.json"
    for command in _conversions(setup, resnet).values():
        run(*command)
    for title, model, shape in (
        ("ResNet-50", resnet, "1,3,224,224"),
        ("The transformer", encoder, f"1,128,{_USUAL[1]}"),
    ):
        seconds = measured(setup, "onnxruntime", shape, *_conversions(setup, model))["seconds"]
        yield Row(f"{title} at {shape.replace(',', '×')}, time", seconds[0], seconds[1], 1.05)


def _with_heavy_weights(setup: Setup, folder: Path) -> Iterator[Row | str]:
    model = _encoder(setup, folder / "heavy.json", *_HEAVY)
    gigabytes = model.with_suffix(".pdiparams").stat().st_size / 1e9
    largest = 4 * _HEAVY[1] ** 2 * 4 / 2**20  # a feed-forward matrix of float32
    yield heading(f"Writing ONNX for {gigabytes:.1f} GB, against 100 MB and twice the largest tensor")
    cost = run(PIRLS, "convert", model, "-o", model.with_suffix(".onnx"))
    yield Row("Memory", cost.megabytes, 100 + 2 * largest, 1, "MB")


def _encoder(setup: Setup, model: Path, layers: int, width: int) -> Path:
    """Paddle2ONNX reads only what its own Paddle does."""
    run(python_of(setup, "paddle2onnx"), _ENCODERS, model.with_suffix(""), str(layers), str(width))
    return model


def _conversions(setup: Setup, model: Path) -> dict[Path, list[str | Path]]:
    """By the file that it writes: pirls's command, and then the peer's."""
    ours, theirs = model.with_suffix(".onnx"), model.with_suffix(".peer.onnx")
    peer: list[str | Path] = [
        python_of(setup, "paddle2onnx").with_name("paddle2onnx"),
        f"--model_dir={model.parent}",
        f"--model_filename={model.name}",
        f"--params_filename={model.stem}.pdiparams",
        f"--save_file={theirs}",
        "--opset_version=17",
        "--optimize_tool=None",
    ]
    return {ours: [PIRLS, "convert", model, "-o", ours], theirs: peer}
