"""Models that `pirls edit` has cut, pruned or renamed compute in Paddle what they did before."""

import random
import re
import warnings

import numpy as np
import pytest

import pirls
from tests.oracle.runtimes import disagreement, run_models

MODELS = ["residual", "writing", "control"]


@pytest.fixture(scope="session")
def folder(paddle, release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("cutting")
    paddle(release).run("export_for_cutting.py", folder)
    return folder


def feed_for(model, seed):
    numbers = np.random.default_rng(seed)
    return {
        name: numbers.normal(size=[2 if dim < 0 else dim for dim in value.shape]).astype(value.dtype)
        for name, value in pirls.load(model).inputs.items()
    }


def run(release, jobs):
    """Each job gets the arrays that its model takes. Paddle 3.0 runs no model without parameters."""
    jobs = [(model, {name: arrays[name] for name in pirls.load(model).inputs}) for model, arrays in jobs]
    runtimes = [release if model.with_suffix(".pdiparams").exists() else "3.3.1" for model, _ in jobs]
    results = {
        runtime: iter(run_models(runtime, [j for j, r in zip(jobs, runtimes, strict=True) if r == runtime]))
        for runtime in set(runtimes)
    }
    found = [next(results[runtime]) for runtime in runtimes]
    assert [
        (model, each) for (model, _), each in zip(jobs, found, strict=True) if isinstance(each, str)
    ] == []
    return found


def random_cuts(model, seed, count):
    """In turn: all computed tensors that cross a random place, and two from anywhere."""
    program = pirls.loads(pirls.dumps(pirls.load(model), to="text"))
    computed = set(program.inputs.values())
    for op in program.walk():
        if op.regions or computed.intersection(op.operands):
            computed.update(op.results)
    inner = {held for op in program.walk() for region in op.regions for held in region}
    ops = [op for op in program.walk() if op not in inner and op.name != "pd_op.fetch"]
    values = [v for op in ops for v in op.results if v in computed and v.users and v.dtype]
    chance = random.Random(seed)
    for number in range(count):
        line = chance.choice(values).op.line
        crossing = [value for value in values if value.op.line <= line < value.users[-1].line]
        chosen = chance.sample(values, 2) if number % 2 else crossing
        yield {f"cut_{index}": re.search(r"%\d+", repr(value))[0] for index, value in enumerate(chosen)}


def halves(model, cut, stem):
    first, second = stem.with_name(f"{stem.name}_a.json"), stem.with_name(f"{stem.name}_b.json")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        pirls.edit(model, first, outputs=cut)
        pirls.edit(model, second, inputs=cut)
    return first, second


def test_halves_in_turn_give_the_original_outputs(folder, release, tmp_path):
    models = [folder / f"{name}.json" for name in MODELS]
    cases = [
        (model, cut, *halves(model, cut, tmp_path / f"{model.stem}{index}"))
        for model in models
        for index, cut in enumerate(random_cuts(model, seed=0, count=8))
    ]
    feeds = {model: feed_for(model, 0) for model in models}
    jobs = [*feeds.items(), *((model, feed_for(model, 1)) for model in models)]
    results = run(release, jobs + [(first, feeds[model]) for model, _, first, _ in cases])
    expected, others, middles = dict(zip(models, results, strict=False)), results[3:6], results[6:]
    assert all(disagreement(expected[m], other, release) for m, other in zip(models, others, strict=True))
    found = run(release, [(case[3], feeds[case[0]] | mid) for case, mid in zip(cases, middles, strict=True)])
    for (model, cut, _, _), outputs in zip(cases, found, strict=True):
        assert disagreement(expected[model], outputs, release) is None, (model.name, cut)


def test_renamed_pruned_and_tapped_models_give_the_original_outputs(folder, release, tmp_path):
    jobs = []
    for name in MODELS:
        model, edited = folder / f"{name}.json", tmp_path / f"{name}.json"
        program, feed = pirls.load(model), feed_for(model, 0)
        old = sorted(program.parameters)
        taps = {"same_x": "x", "weight": old[0], "again": next(iter(program.outputs))}
        rename = dict(zip(old, reversed(old), strict=True)) | {"x": "image"}
        pirls.edit(model, edited, add_outputs=taps, rename=rename, prune=True)
        jobs += [(model, feed), (edited, {"image": feed["x"]})]
    results = run(release, jobs)
    for (model, feed), before, after in zip(jobs[::2], results[::2], results[1::2], strict=True):
        weights = pirls.load(model).weights
        taps = {"same_x": feed["x"], "weight": np.asarray(weights[min(weights)])}
        assert disagreement(before | taps | {"again": next(iter(before.values()))}, after, release) is None
