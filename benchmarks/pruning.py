"""`pirls edit --prune` on models whose weights are large. They are deleted afterwards."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.processes import PIRLS, Failure, median_cost, run
from benchmarks.programs import FOLDER
from benchmarks.table import Row, Setup, heading

_PADDLE_SIDE = Path(__file__).with_name("paddle_weights.py")
_MOST_MEGABYTES = 100


def pruning(setup: Setup) -> Iterator[Row | str]:
    yield heading(f"`pirls edit --prune`, against loading and saving in Paddle, and {_MOST_MEGABYTES} MB")
    for title, megabytes in (("150 MB", 150), ("1.5 GB", 1500)):
        with tempfile.TemporaryDirectory(dir=FOLDER) as folder:
            model, pruned, saved = (Path(folder, name) for name in ("model", "pruned", "saved"))
            run(setup.paddle, _PADDLE_SIDE, "build", model, str(megabytes))
            command = ("edit", f"{model}.json", "--prune", "-o", f"{pruned}.json")
            ours = median_cost(setup.repeats, PIRLS, *command, outputs=_files(pruned))
            if not 0.45 < _weights_size(pruned) / _weights_size(model) < 0.55:
                raise Failure("pruning should have dropped half of the weights")
            again = (_PADDLE_SIDE, "resave", model, saved)
            theirs = median_cost(setup.repeats, setup.paddle, *again, outputs=_files(saved))
            if not saved.with_suffix(".pdiparams").exists():
                raise Failure("Paddle should have saved the weights")
        yield Row(f"{title} of weights, time", ours.seconds, theirs.seconds, 0.25)
        yield Row(f"{title} of weights, memory", ours.megabytes, _MOST_MEGABYTES, 1, "MB")


def _files(stem: Path) -> list[Path]:
    return [stem.with_suffix(".json"), stem.with_suffix(".pdiparams")]


def _weights_size(stem: Path) -> int:
    return stem.with_suffix(".pdiparams").stat().st_size
