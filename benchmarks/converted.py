"""Converted models beside Paddle 2.6.2's own exports, and beside what pirls 0.2.0 made for oneDNN."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.processes import PIRLS, Failure, run
from benchmarks.programs import FOLDER
from benchmarks.table import Row, Setup, heading

_NETWORKS = {"resnet50": "ResNet-50", "mobilenet_v3_large": "MobileNetV3"}
_RUNTIMES = {"lite": "Paddle Lite", "openvino": "OpenVINO", "paddle2": "Paddle 2.6"}
EXPORT, _TIME = (Path(__file__).with_name(name) for name in ("paddle_networks.py", "runtime_times.py"))
_OLDER_COMMIT = "28fa4ba"  # the last of 0.2.0


def converted(setup: Setup) -> Iterator[Row | str]:
    with tempfile.TemporaryDirectory(dir=FOLDER) as folder:
        yield from _beside_own_exports(setup, Path(folder))
        if setup.onednn_models:
            yield from _beside_older_conversions(setup, Path(folder))


def _beside_own_exports(setup: Setup, folder: Path) -> Iterator[Row | str]:
    yield heading("A converted model, against Paddle 2.6.2's own export")
    run(setup.paddle, EXPORT, folder / "new", *_NETWORKS)
    run(python_of(setup, "paddle2"), EXPORT, folder / "old", *_NETWORKS)
    for name, network in _NETWORKS.items():
        for target, runtime in _RUNTIMES.items():
            ours, theirs = folder / f"{name}-{target}.pdmodel", folder / "old" / f"{name}.pdmodel"
            run(PIRLS, "convert", folder / "new" / f"{name}.json", "--target", target, "-o", ours)
            found = measured(setup, target, "1,3,224,224", ours, theirs)
            yield Row(f"{network} in {runtime}, time", found["seconds"][0], found["seconds"][1], 1.1)
            if all(counts := [sum(ops.values()) for ops in found["ops"]]):
                yield Row(f"{network} in {runtime}, once optimised", counts[0], counts[1], 1, "ops")


def _beside_older_conversions(setup: Setup, folder: Path) -> Iterator[Row | str]:
    yield heading("A model converted for oneDNN, against what pirls 0.2.0 made")
    archive = folder / "older.tar"
    run("git", "-C", Path(__file__).parents[1], "archive", "-o", archive, _OLDER_COMMIT, "pirls", "grammar")
    run("tar", "-xf", archive, "-C", folder)
    for index, (given, shape) in enumerate(setup.onednn_models):
        model, ours, theirs = Path(given).resolve(), folder / f"{index}.json", folder / f"{index}-older.json"
        run(PIRLS, "convert", model, "--target", "onednn", "-o", ours)
        run(
            "env",
            "-C",
            folder,
            sys.executable,
            "-m",
            "pirls",
            "convert",
            model,
            "--target=onednn",
            "-o",
            theirs,
        )
        seconds = measured(setup, "onednn", shape, ours, theirs)["seconds"]
        yield Row(f"`{model.name}` at {shape.replace(',', '×')}, time", seconds[0], seconds[1], 1.2)


def measured(setup: Setup, target: str, shape: str, ours: Path, theirs: Path) -> Any:
    command: list[str | Path] = [python_of(setup, target), _TIME, target, f"[{shape}]", ours, theirs]
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode:
        raise Failure(f"{target} did not run {ours.name}\n{done.stderr[-2000:]}")
    return json.loads(done.stdout.splitlines()[-1])


def python_of(setup: Setup, target: str) -> Path:
    """The environments are side by side."""
    environment = "2.6.2" if target == "paddle2" else target
    return setup.paddle if target == "onednn" else setup.paddle.parents[2] / environment / "bin" / "python"
