"""Whole models that branch and loop, exported by Paddle 3, give its outputs on the legacy readers."""

import numpy as np
import pytest

import pirls
from tests.oracle.runtimes import disagreement, run_models

pytestmark = pytest.mark.xdist_group("target_control_flow")

HOLDERS = {"Branches": {"if"}, "Decoder": {"if", "while"}, "Nested": {"if", "while"}, "Recurrent": set()}
NUMBERS = np.random.default_rng(0)
# Between them, these take each branch, and leave the decoder's loop early and late.
FEEDS = [
    {"x": NUMBERS.uniform(low, high, shape).astype("float32")}
    for shape, low, high in (([2, 5, 4], -1.2, 1), ([1, 3, 4], 0, 1), ([3, 4, 4], 0, 3))
]


def run_all(runtime, paths):
    return run_models(runtime, [(path, feed) for path in paths for feed in FEEDS])


@pytest.fixture(scope="module")
def exported(paddle, tmp_path_factory):
    folder = tmp_path_factory.mktemp("control_flow")
    paddle("3.3.1").run("export_control_flow.py", folder)
    paths = [folder / f"{name}.json" for name in HOLDERS]
    return paths, run_all("paddle", paths)


@pytest.mark.parametrize("target", ["paddle2", "lite", "openvino"])
def test_models_agree_with_paddle_3(exported, target, tmp_path):
    paths, expected = exported
    for path in paths:
        program = pirls.load(path)
        assert {op.name for op in program.walk()} >= {f"pd_op.{name}" for name in HOLDERS[path.stem]}
        pirls.save(program, tmp_path / f"{path.stem}.pdmodel", target=target)
    found = run_all(target, [tmp_path / f"{name}.pdmodel" for name in HOLDERS])
    names = [name for name in HOLDERS for _ in FEEDS]
    compared = zip(names, expected, found, strict=True)
    wrong = [f"{name}: {why}" for name, *outputs in compared if (why := disagreement(*outputs, target))]
    assert not wrong, "\n".join(wrong)
