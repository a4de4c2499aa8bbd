"""Every output of a case that a target does not refuse is computed there, and agrees with Paddle 3.

`PIRLS_CASES=REGEX` chooses cases by their op, function or file, and `-k` chooses targets.
"""

import os
from contextlib import closing

import numpy as np
import pytest

import pirls
from pirls.targets.known import TARGETS
from tests.oracle.runtimes import disagreement, run_models
from tests.targets.building import EMPTY, all_cases, built_case, narrowed_case
from tests.targets.drawing import CHOSEN
from tests.targets.trials import Trials
from tools import target_ops

pytestmark = pytest.mark.xdist_group("targets")


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    with closing(Trials(tmp_path_factory.mktemp("cases"))) as shared:
        yield shared


@pytest.fixture(scope="module")
def cases(trials):
    built = [
        built_case(key) for key, case in all_cases().items() if CHOSEN.search(f"{key} {case[1].__module__}")
    ]
    outcomes = zip(built, trials.expected(built), strict=True)
    assert {case.key: outputs for case, outputs in outcomes if isinstance(outputs, str)} == {}
    return built


@pytest.mark.parametrize("target", TARGETS)
def test_converted_ops_agree_with_paddle_3(trials, cases, target):
    narrowed = [narrowed_case(case.key, TARGETS[target]) for case in cases]
    outcomes = [(case.name, mark) for case, mark in narrowed]
    taken = [case for case, mark in narrowed if mark]
    assert taken
    wrong = [*trials.faults(taken, target)]
    if wrong:
        pytest.fail("\n".join(wrong), pytrace=False)
    if "PIRLS_CASES" not in os.environ:
        assert target_ops.listed(target) == target_ops.marks(outcomes), "run `python -m tools.target_ops`"


def test_paddle_lite_takes_a_model_without_parameters(tmp_path):
    program, x = pirls.loads(EMPTY), np.float32([-1, 2])
    given = program.insert("data", [], {"name": "x", "shape": [2], "dtype": "float32"})
    program.insert("fetch", program.insert("relu", given.results).results, {"name": "y"})
    for _ in range(2):  # over the last, too
        pirls.save(program, tmp_path / "m.pdmodel", target="lite")
    [found] = run_models("lite", [(tmp_path / "m.pdmodel", {"x": x})])
    assert disagreement({"y": x.clip(0)}, found, "lite") is None
