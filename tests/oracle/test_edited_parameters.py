"""After parameters are edited as text, every way to save gives a model with the original's outputs."""

import random

import numpy as np

from tests.models.chain import ROUTES, edited, save_chain, text_of
from tests.oracle.runtimes import disagreement, run_models

FEED = {"x": np.float32([1, -2, 0.5])}


def test_paddle_gives_the_original_outputs(tmp_path):
    model, written = save_chain(tmp_path / "model.json"), {"paddle": [], "paddle2": []}
    for seed in range(9):
        text = text_of(model, tmp_path / str(seed), ["json", "record", "both"][seed % 3])
        text.write_text(edited(text.read_text(), random.Random(seed)))
        for name, route in ROUTES.items():
            (out := text.parent / name).mkdir()
            assert route(text, out), (seed, name)
            is_legacy = name == "paddle2"
            written[name if is_legacy else "paddle"].append(
                out / f"inference.{'pdmodel' if is_legacy else 'json'}"
            )
    [expected] = run_models("paddle", [(model, FEED)])
    for runtime, models in written.items():
        for path, found in zip(models, run_models(runtime, [(path, FEED) for path in models]), strict=True):
            assert not disagreement(expected, found, runtime), path
