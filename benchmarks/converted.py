"""Converted models beside Paddle 2.6.2's own exports, in the runtimes that read only those."""

import json
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.processes import PIRLS, Failure, run
from benchmarks.programs import FOLDER
from benchmarks.table import Row, Setup, heading

_NETWORKS = {"resnet50": "ResNet-50", "mobilenet_v3_large": "MobileNetV3"}
_RUNTIMES = {"lite": "Paddle Lite", "openvino": "OpenVINO"}
_EXPORT, _TIME = (Path(__file__).with_name(name) for name in ("paddle_networks.py", "runtime_times.py"))


def converted(setup: Setup) -> Iterator[Row | str]:
    yield heading("A converted model, against Paddle 2.6.2's own export")
    with tempfile.TemporaryDirectory(dir=FOLDER) as folder:
        run(setup.paddle, _EXPORT, Path(folder, "new"), *_NETWORKS)
        run(_python(setup, "2.6.2"), _EXPORT, Path(folder, "old"), *_NETWORKS)
        for name, network in _NETWORKS.items():
            for target, runtime in _RUNTIMES.items():
                ours, theirs = Path(folder, f"{target}.pdmodel"), Path(folder, "old", f"{name}.pdmodel")
                ours = ours.with_stem(f"{name}-{target}")
                run(PIRLS, "convert", Path(folder, "new", f"{name}.json"), "--target", target, "-o", ours)
                command: list[str | Path] = [_python(setup, target), _TIME, target, ours, theirs]
                done = subprocess.run(command, capture_output=True, text=True)
                if done.returncode:
                    raise Failure(f"{runtime} did not run {network}\n{done.stderr[-2000:]}")
                found = json.loads(done.stdout.splitlines()[-1])
                yield Row(f"{network} in {runtime}, time", found["seconds"][0], found["seconds"][1], 1.1)
                counts = [sum(ops.values()) for ops in found["ops"]]
                yield Row(f"{network} in {runtime}, once optimised", counts[0], counts[1], 1, "ops")


def _python(setup: Setup, environment: str) -> Path:
    """The environments are side by side."""
    return setup.paddle.parents[2] / environment / "bin" / "python"
