"""A model runs exactly when its rules on sizes hold, and every expression is the dim of the run.

As a command, this tries any models: python -m tests.oracle.test_sizes --runs 8 --largest 200 MODEL.json...
A `feed0.npz` beside a model gives samples of its inputs.
"""

import argparse
import json
import random
import sys
import tempfile
from collections import Counter
from itertools import zip_longest
from pathlib import Path

import numpy as np
import pytest

from pirls.analysis.liveness import live_ops
from pirls.analysis.sizes.fitting import fitting
from pirls.analysis.sizes.reasoning import cause_of
from pirls.analysis.sizes.table import Sizes
from pirls.dialects.registry import DTYPE_NAMES
from pirls.dialects.roles import given_name
from pirls.models.contents import Format
from pirls.models.opening import open_file
from pirls.models.saving import save
from tests.oracle.conftest import Paddle
from tests.oracle.runtimes import python_of
from tests.oracle.test_target_networks import exported

pytestmark = [pytest.mark.xdist_group("sizes"), pytest.mark.usefixtures("strict_shape_functions")]


class Probed:
    """A model that also fetches the shape of each live tensor outside its regions, and the sizes to try."""

    def __init__(self, source, folder, runs, largest):
        self.source, model = source, open_file(str(source)).model()
        self.sizes = sizes = Sizes(model.program, model.editor.table)
        self.inputs = {given_name(value.op): sizes.plain(value) for value in sizes.inputs}
        live = live_ops(model.program, model.editor.table)
        used = [value for op in model.program.walk() for value in op.results if live.intersection(value.uses)]
        dims = [dim for value in used for dim in sizes.dims_of(value) or () if not isinstance(dim, int)]
        self.causes = Counter((it.kind, it.op.name) if (it := cause_of(dim)) else "named" for dim in dims)
        probes = [value for value in used if value.block is model.program.block and sizes.plain(value)]
        self.probes = [(value.op.name, sizes.plain(value)) for value in probes]
        self.shapes = [self._drawn(random.Random(run), run, largest) for run in range(runs)]
        folder.mkdir()
        samples = source.with_name("feed0.npz")
        if not samples.exists():
            dtypes = {given_name(value.op): DTYPE_NAMES[value.type.dtype] for value in sizes.inputs}
            numbers = np.random.default_rng(0).uniform(0, 1, 101)
            np.savez(samples := folder / "samples.npz", **{k: numbers.astype(v) for k, v in dtypes.items()})
        shapes = [model.editor.insert("shape64", [value], after=value.op).results[0] for value in probes]
        model.editor.insert("fetch", model.editor.insert("concat", [shapes, 0]).results, {"name": "dims"})
        save(model, str(folder / "model.json"), Format())
        self.job = {"model": str(folder / "model.json"), "samples": str(samples), "shapes": self.shapes}

    def _drawn(self, draw, run, largest):
        """In turn: any sizes, some that obey the rules, and those with one dim a little off."""
        most = draw.choice([4, 12, largest, largest])
        wanted = {each: draw.randint(1, 3 if each.name[0] == "N" else most) for each in self.sizes.symbols}
        chosen = (run % 3 and fitting(self.sizes.demands, wanted, {})) or wanted
        named = {symbol.name: size for symbol, size in chosen.items()}
        shapes = {name: [named.get(dim, dim) for dim in dims] for name, dims in self.inputs.items()}
        dynamic = [
            (name, at) for name, dims in self.inputs.items() for at, n in enumerate(dims) if n in named
        ]
        if run % 3 == 2 and dynamic:
            name, axis = draw.choice(dynamic)
            shapes[name][axis] = max(shapes[name][axis] + draw.choice([-1, 1]), 1)
        return shapes

    def mistakes(self, shapes, found):
        pairs = {pair for name, dims in self.inputs.items() for pair in zip(dims, shapes[name], strict=True)}
        named = {name: size for name, size in pairs if isinstance(name, str)}
        broken = [rule.text for rule in self.sizes.rules if not eval(rule.holds, {**named})]
        broken += (f"{name} is one size" for name, size in pairs if named.get(name, size) != size)
        broken += ("no size works" for clash in self.sizes.clashes if not clash.is_met_by_tiny)
        place = f"{self.source} at {shapes}"
        if isinstance(found, str):
            return [] if broken else [f"{place} fails: {' '.join(found.split())}"]
        if min(found) <= 0:  # releases disagree on empty tensors, and 3.3 lets wrong shapes pass with them
            return []
        if broken:
            return [f"{place} runs, though {broken[0]}"]
        for op, dims in self.probes:
            real, found = found[: len(dims)], found[len(dims) :]
            if any(eval(str(dim), named) not in (None, n) for dim, n in zip_longest(dims, real)):
                return [f"{place}: {op} gives {real}, not {dims}"]
        return [f"{place}: a tensor has more dims"] if found else []


def tried(sources, folder, runs, largest):
    """Each model, with what each of its runs gave."""
    models = [Probed(source, folder / str(at), runs, largest) for at, source in enumerate(sources)]
    (folder / "jobs").write_text(json.dumps([model.job for model in models]))
    Paddle(Path(python_of("paddle"))).run("run_at_sizes.py", folder / "jobs", folder / "results")
    results = map(json.loads, (folder / "results").read_bytes().splitlines())
    return {model: [next(results) for _ in model.shapes] for model in models}


def mistakes_of(model, results):
    return [line for run in zip(model.shapes, results, strict=True) for line in model.mistakes(*run)]


@pytest.fixture(scope="module")
def trials(paddle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sized")
    for script in ("export_sized_models.py", "export_dynamic_models.py", "export_control_flow.py"):
        paddle("3.3.1").run(script, folder)
    paddle("3.3.1").run("export_networks.py", folder, "segmenter", "translator")
    seeded = [each / "model.json" for each in exported(range(12), folder / "seeds")]
    return tried([*sorted(folder.glob("*.json")), *seeded], tmp_path_factory.mktemp("probed"), 18, 40)


def test_the_rules_and_the_expressions_are_those_of_the_runs(trials):
    mistakes = [line for trial in trials.items() for line in mistakes_of(*trial)]
    assert not mistakes, "\n".join(mistakes)


def test_every_model_runs_at_some_size_and_many_fail_at_another(trials):
    outcomes = [{isinstance(found, str) for found in results} for results in trials.values()]
    assert all(False in each for each in outcomes)
    assert outcomes.count({False, True}) >= 10


def test_only_the_data_leaves_a_dim_unknown(trials):
    assert not {(model.source, cause) for model in trials for cause in model.causes if cause[0] == "unknown"}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", type=Path)
    parser.add_argument("--runs", type=int, default=9, help="of each model")
    parser.add_argument("--largest", type=int, default=100, help="size to draw")
    options, causes, outcomes = parser.parse_args(), Counter(), Counter()
    with tempfile.TemporaryDirectory() as folder:
        for model, results in tried(options.models, Path(folder), options.runs, options.largest).items():
            causes += model.causes
            outcomes.update("failed" if isinstance(found, str) else "ran" for found in results)
            outcomes["mistakes"] += len(mistakes := mistakes_of(model, results))
            for line in mistakes[:2]:
                print(line)
    print(f"Runs: {dict(outcomes)}\nDynamic dims: {dict(causes)}")
    return bool(outcomes["mistakes"])


if __name__ == "__main__":
    sys.exit(main())
