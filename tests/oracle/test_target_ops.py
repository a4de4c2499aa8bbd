"""Every output of a case that a target does not refuse is computed there, and agrees with Paddle 3.

`PIRLS_CASES=REGEX` chooses cases by their op, function or file, and `-k` chooses targets.
"""

import os
import re

import numpy as np
import pytest

import pirls
from pirls.targets.known import TARGETS
from tests.oracle.runtimes import disagreement, run_models
from tests.targets.building import EMPTY, Builder, all_cases
from tools import target_ops

pytestmark = pytest.mark.xdist_group("targets")


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    """Each with its folder and what Paddle 3 gives."""
    wanted = re.compile(os.environ.get("PIRLS_CASES", ""))
    built = {
        key: Builder(key) for key, case in all_cases().items() if wanted.search(f"{key} {case[1].__module__}")
    }
    folders = {key: tmp_path_factory.mktemp("case") for key in built}
    for key, case in built.items():
        pirls.save(case.program, folders[key] / "original.json")
    expected = run_models(
        "paddle", [(folders[key] / "original.json", case.feed) for key, case in built.items()]
    )
    return [(key, folders[key], outputs) for key, outputs in zip(built, expected, strict=True)]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("target", TARGETS)
def test_converted_ops_agree_with_paddle_3(cases, target):
    converted, outcomes = [], []
    for key, folder, expected in cases:
        case, path = Builder(key), folder / (target + TARGETS[target].suffix)
        if mark := case.narrow_to(TARGETS[target]):
            pirls.save(case.program, path, target=target)
            kept = expected if mark == "yes" else {name: expected[name] for name in case.program.outputs}
            converted.append((key, path, case.feed, kept))
        outcomes.append((case.name, mark))
    assert converted
    found = run_models(target, [(path, feed) for _, path, feed, _ in converted])
    wrong = [
        f"{key} ({path}): {why}"
        for (key, path, _, expected), outputs in zip(converted, found, strict=True)
        if (why := disagreement(expected, outputs, target))
    ]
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
