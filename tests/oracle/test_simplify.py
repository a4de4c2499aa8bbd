"""Paddle gives the same outputs for a model that it exported and for the simplified one."""

from collections import Counter
from types import SimpleNamespace

import numpy as np
import pytest

from pirls.models.contents import Format
from pirls.models.opening import open_file
from pirls.models.saving import save
from pirls.transform.edits.input_shapes import set_input_shapes
from pirls.transform.simplifications.simplify import simplify
from tests.oracle.runtimes import disagreement, run_models

NAMES = ("Dropouts", "Reshapes", "Loop", "Copies", "Branches")
SHAPE = (2, 4, 5, 8)


def count_ops(model):
    return Counter(op.name.removeprefix("pd_op.") for op in model.program.walk())


@pytest.fixture(scope="session")
def results(paddle, release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("simplify")
    paddle(release).run("export_redundant.py", folder)
    feed, other = ({"x": x} for x in np.random.default_rng(0).standard_normal((2, *SHAPE), "float32"))
    jobs, found = {}, SimpleNamespace(ops={}, findings=[])
    for name in NAMES:
        original = folder / f"{name}.json"
        jobs[name, "original"], jobs[name, "other input"] = (original, feed), (original, other)
        for form in ("dynamic", "static"):
            model, path = open_file(str(original)).model(), folder / f"{name}_{form}.json"
            found.ops[name, "original"] = count_ops(model)
            if form == "static":
                set_input_shapes(model.editor, {"x": SHAPE})
            simplify(model.editor)
            save(model, str(path), Format())
            found.findings += [each for each in model.findings() if each.severity == "error"]
            found.ops[name, form], jobs[name, form] = count_ops(model), (path, feed)
    found.outputs = dict(zip(jobs, run_models(release, jobs.values()), strict=True))
    return found


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("form", ["dynamic", "static"])
def test_outputs_stay(results, release, name, form):
    expected = results.outputs[name, "original"]
    assert disagreement(expected, results.outputs[name, form], release) is None
    assert disagreement(expected, results.outputs[name, "other input"], release)


def test_results_have_no_errors(results):
    assert results.findings == []


@pytest.mark.parametrize("name", ["Reshapes", "Loop"])
def test_only_a_dynamic_model_still_asks_for_shapes(results, name):
    assert results.ops[name, "dynamic"]["shape64"] > 0
    assert results.ops[name, "static"]["shape64"] == 0


def test_dropouts_and_the_reshape_of_a_bias_go(results):
    before, after = results.ops["Dropouts", "original"], results.ops["Dropouts", "dynamic"]
    assert (before["dropout"], before["reshape"]) == (2, 1)
    assert (after["dropout"], after["reshape"], after["scale"]) == (0, 0, 1)


def test_a_branch_that_shapes_decide_takes_the_place_of_its_if(results):
    assert [results.ops["Branches", form]["if"] for form in ("original", "dynamic", "static")] == [5, 5, 2]
