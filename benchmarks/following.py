"""Following a fused op through a real predictor's log, against listing that log's passes."""

import subprocess
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.client import PIRLS_SERVER, Document, started
from benchmarks.processes import PIRLS, Failure, median_cost
from benchmarks.programs import FOLDER
from benchmarks.table import Row, Setup, heading

_LATER_OPS = 20


def following(setup: Setup) -> Iterator[Row | str]:
    log = _predictor_log(setup)
    text = log.read_text(encoding="utf-8")
    lines = text.split("\n")
    kernels = [number for number, line in enumerate(lines) if 'op_name:"' in line]
    fused = [number for number in kernels if 'op_name:"onednn_op.f' in lines[number]]
    if not fused:
        raise Failure(f"{log} has no fused kernel")
    listing = median_cost(setup.repeats, PIRLS, "passes", log).seconds
    followed = median_cost(setup.repeats, PIRLS, "passes", log, f"--follow={fused[-1] + 1}").seconds
    with started(*PIRLS_SERVER) as (client, _):
        document = Document(client, "predictor.log", text)
        document.diagnostics()
        first, *later = (
            document.ask("hover", line, lines[line].index('"') + 1)
            for line in (fused[-1], *kernels[-_LATER_OPS:])
        )
    yield heading(f"An op's history in a log of {text.count('Running PIR pass')} passes, against `passes`")
    yield Row("`passes --follow`", followed, listing, 1)
    yield Row("The first hover", first, listing, 1)
    yield Row("A later hover", median(later), listing, 0.02)


def _predictor_log(setup: Setup) -> Path:
    script, log = Path(__file__).with_name("paddle_passes.py"), FOLDER / "predictor.log"
    model = setup.program("encoder-small").json
    with log.open("wb") as stream:
        subprocess.run([setup.paddle, script, model], stdout=stream, stderr=stream, check=True)
    return log
