"""Runs models in the real runtimes, many in one process, and compares what they give."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np

from dev import PADDLE_ENVS, executable

SCRIPT = Path(__file__).parent / "in_runtimes" / "run_models.py"
ENVIRONMENTS = {"paddle": "3.3.1", "onednn": "3.3.1", "paddle2": "2.6.2"}


def run_models(runtime, jobs):
    """For each (model, feed): the outputs by name, or the cause of the failure as a string."""
    python = executable(PADDLE_ENVS / ENVIRONMENTS.get(runtime, runtime), "python")
    assert python.exists(), f"{python} is missing: run `python dev.py setup-runtimes`."
    listed = []
    for index, (model, feed) in enumerate(jobs):
        stem = f"{model}.{runtime}.{index}"
        np.savez(f"{stem}.feed.npz", **feed)
        Path(f"{stem}.npz").unlink(missing_ok=True)
        listed.append([str(model), f"{stem}.feed.npz", stem])
    if listed:
        listing = Path(f"{listed[0][2]}.jobs")
        listing.write_text(json.dumps(listed))
        environment = os.environ | {"OMP_NUM_THREADS": "1"}
        done = subprocess.run(
            [python, SCRIPT, runtime, listing], capture_output=True, text=True, env=environment
        )
        assert done.returncode == 0, done.stderr
    return [
        dict(np.load(f"{stem}.npz"))
        if os.path.exists(f"{stem}.npz")
        else Path(f"{stem}.txt").read_text(errors="replace")[-1500:]
        for _, _, stem in listed
    ]


def disagreement(expected, found, runtime):
    """None if a runtime gave what Paddle 3 did. Paddle Lite has no tensors without dims."""
    if isinstance(expected, str) or isinstance(found, str):
        return f"Paddle 3 fails: {expected}" if isinstance(expected, str) else found
    if list(found) != list(expected):
        return f"the outputs are {list(found)}, not {list(expected)}"
    for name, wanted in expected.items():
        given = found[name]
        shapes = {wanted.shape, wanted.shape or (1,)} if runtime == "lite" else {wanted.shape}
        if given.shape not in shapes or given.dtype != wanted.dtype:
            return f"{name} is {given.dtype}{list(given.shape)}, not {wanted.dtype}{list(wanted.shape)}"
        if not np.allclose(given, wanted, rtol=1e-4, atol=1e-5, equal_nan=True):
            return f"{name} is {given.ravel()[:8]}, not {wanted.ravel()[:8]}"
    return None
