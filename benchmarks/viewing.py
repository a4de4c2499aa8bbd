"""The model view in VS Code, beside Netron in the same Chromium."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from statistics import median

import pirls
from benchmarks.processes import Failure, run
from benchmarks.programs import FOLDER
from benchmarks.table import Row, Setup, heading

_NETWORK = "densenet264"
_E2E = Path(__file__).parent.parent / "vscode-extension" / "e2e"


def viewing(setup: Setup) -> Iterator[Row | str]:
    yield heading(f"The model view, against the first picture of `{_NETWORK}` in Netron {version('netron')}")
    large = setup.program("adamw").json
    with tempfile.TemporaryDirectory(dir=FOLDER) as folder:
        run(setup.paddle, Path(__file__).with_name("paddle_networks.py"), folder, _NETWORK)
        model = Path(folder, f"{_NETWORK}.json")
        model.with_suffix(".pdiparams").unlink()  # which only Netron would have to read
        arguments = [Path(sys.executable).with_name("netron"), setup.repeats, model, large]
        command = ["node", "--import", "tsx", "benchmark.ts", *map(str, arguments)]
        done = subprocess.run(command, cwd=_E2E, capture_output=True, text=True)
        if done.returncode:
            raise Failure(done.stderr[-2000:])
        runs = json.loads(done.stdout)
        netron = median(each["netron"] for each in runs)
        for key, file, target in (("model", model, 0.25), ("large", large, 1)):
            name = f"`{file.stem}` ({sum(1 for _ in pirls.load(file).walk()):,} ops)"
            yield Row(f"{name}, first picture", median(each[key]["picture"] for each in runs), netron, target)
            yield Row(f"{name}, opening a layer", median(each[key]["layer"] for each in runs), netron, 0.05)
