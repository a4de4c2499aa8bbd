"""Runs models in the real runtimes, many in one process, and compares what they give."""

import os
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np

from dev import PADDLE_ENVS, executable
from pirls.runner.failure import Failure
from pirls.runner.other_formats import inputs_and_parameters
from pirls.runner.runtime import Worker

ENVIRONMENTS = {"paddle": "3.3.1", "onednn": "3.3.1", "paddle2": "2.6.2", "onnx": "onnxruntime"}
ENGINES = {name: f"in_runtime.with_{name}" for name in ("onednn", "lite", "openvino")}
ENGINES["onnx"] = "with_checked_onnx"
VARIABLES = {"OMP_NUM_THREADS": "1", "PYTHONPATH": str(Path(__file__).with_name("in_runtimes"))}


def python_of(runtime):
    """`runtime` is a target, a release of Paddle, or `paddle` for the newest."""
    python = executable(PADDLE_ENVS / ENVIRONMENTS.get(runtime, runtime), "python")
    assert python.exists(), f"{python} is missing: run `python dev.py setup-paddle` and `setup-runtimes`."
    return str(python)


@contextmanager
def started(runtime):
    """A worker for `run_feeds`. A variable such as PIRLS_ENGINE_LITE names a file to use as its engine."""
    engine, variables = ENGINES.get(runtime, "in_runtime.with_paddle"), VARIABLES
    if file := os.environ.get(f"PIRLS_ENGINE_{runtime.upper()}"):
        folders = [VARIABLES["PYTHONPATH"], str(Path(file).resolve().parent)]
        engine, variables = Path(file).stem, {**VARIABLES, "PYTHONPATH": os.pathsep.join(folders)}
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Worker(python_of(runtime), engine, Path(folder), variables)) as worker,
    ):
        yield worker


def run_models(runtime, jobs):
    """For each (model, feed): the outputs by name, or the cause of the failure as a string."""
    results = run_on_one_predictor(runtime, [(model, [feed]) for model, feed in jobs])
    return [result if isinstance(result, str) else result[0] for result in results]


def run_on_one_predictor(runtime, jobs):
    """For each (model, feeds), what `run_feeds` gives."""
    with started(runtime) as worker:
        return [run_feeds(worker, model, feeds) for model, feeds in jobs]


def run_feeds(worker, model, feeds, seconds=120):
    """The outputs of each feed in turn on one predictor, or as a string why it failed, then a log."""
    model, runs = Path(model), []
    if model.suffix == ".pdmodel":
        assert [*inputs_and_parameters(str(model))[0]] == [*feeds[0]]
    for number, feed in enumerate(feeds):
        inputs = []
        for index, (name, array) in enumerate(feed.items()):
            np.save(file := worker.folder / f"{number}-{index}.npy", array)
            inputs.append([name, np.asarray(array).dtype.name, None, None, None, None, str(file)])
        runs.append((inputs, str(worker.folder / f"result{number}.npz")))
    files = {"model": str(model), "weights": str(model.with_suffix(".pdiparams"))}
    try:
        worker.do("arrays.run", seconds, inputs=runs[0][0], result=runs[0][1], later=runs[1:], **files)
    except Failure as failure:
        place = f" in {failure.op_name}" if failure.op_name else ""
        return f"{failure.cause}{place}\n{failure.text[-1500:]}"
    return [dict(np.load(result)) for _, result in runs]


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
