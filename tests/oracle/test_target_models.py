"""Whole networks, as Paddle 3 exports them, give its outputs in the runtimes that read `.pdmodel`."""

import numpy as np
import pytest

import pirls
from tests.oracle.runtimes import run_models

pytestmark = pytest.mark.xdist_group("target-models")
NETWORKS = ["resnet", "mobilenet_v2", "mobilenet_v3", "squeezenet", "segmenter", "translator"]


def feeds(name):
    numbers = np.random.default_rng(0)
    if name == "translator":
        return [{"x": numbers.integers(0, 50, shape)} for shape in ([2, 7], [1, 12])]
    return [{"x": numbers.uniform(-1, 1, shape).astype("f")} for shape in ([2, 3, 64, 64], [1, 3, 75, 96])]


@pytest.fixture(scope="module")
def runs(paddle, tmp_path_factory):
    """Each network at two input shapes, with what Paddle 3 gives."""
    folder = tmp_path_factory.mktemp("networks")
    paddle("3.3.1").run("export_networks.py", folder, *NETWORKS)
    jobs = [(folder / f"{name}.json", feed) for name in NETWORKS for feed in feeds(name)]
    return [(*job, outputs) for job, outputs in zip(jobs, run_models("paddle", jobs), strict=True)]


def tolerance(output):
    return 1e-3 * output.std()


def test_outputs_follow_the_input(runs):
    for model, _, outputs in runs[::2]:
        [batch] = outputs.values()
        assert np.abs(batch[0] - batch[1]).max() > 10 * tolerance(batch), model.stem


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("target", ["paddle2", "lite", "openvino"])
def test_converted_networks_agree_with_paddle_3(runs, target, tmp_path):
    converted = {model: tmp_path / f"{model.stem}.pdmodel" for model, _, _ in runs}
    for model, path in converted.items():
        pirls.save(pirls.load(model), path, target=target)
    found = run_models(target, [(converted[model], feed) for model, feed, _ in runs])
    for (model, _, expected), outputs in zip(runs, found, strict=True):
        assert not isinstance(outputs, str), f"{model.stem}: {outputs}"
        assert list(outputs) == list(expected)
        for name, wanted in expected.items():
            np.testing.assert_allclose(
                outputs[name], wanted, rtol=0, atol=tolerance(wanted), err_msg=model.stem, strict=True
            )
