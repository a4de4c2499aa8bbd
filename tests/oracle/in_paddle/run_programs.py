"""run_programs.py FOLDER: run each `.json` program there on made-up inputs and weights.

Beside each it writes a `.outcome` file, which holds `ok`, `nonsense` or why the program failed. Nonsense is a
result that is empty or not finite.
"""

import faulthandler
import os
import resource
import signal
import sys
import warnings
from pathlib import Path

import numpy as np
import paddle
from attempt_models import load

SECONDS = 10
MOST_BYTES = 8 << 30


def made_up(value):
    """Integers are 0, which is an index into anything."""
    dtype = value.dtype.name.lower()
    numbers = np.random.default_rng(0).uniform(0.1, 0.9, [dim if dim >= 0 else 1 for dim in value.shape])
    return np.asarray(numbers, "uint16" if dtype == "bfloat16" else dtype)


def run(path):
    program = load(str(path))
    feed, outputs = {}, []
    for op in program.global_block().ops:
        if op.name() == "pd_op.data":
            feed[op.attrs()["name"]] = made_up(op.result(0))
        elif op.name() == "builtin.parameter":
            weight = paddle.static.global_scope().var(op.attrs()["parameter_name"]).get_tensor()
            weight.set(made_up(op.result(0)), paddle.CPUPlace())
        elif op.num_results() and all(result.use_empty() for result in op.results()):
            outputs += [result for result in op.results()[:1] if result.is_dense_tensor_type()]
    results = paddle.static.Executor().run(program, feed=feed, fetch_list=outputs)
    sane = all(each is not None and each.size and np.isfinite(each).all() for each in results)
    return "ok" if sane else "nonsense"


def attempt(path):
    """In a child of its own, since Paddle may crash, hang or corrupt its memory."""
    outcome = path.with_suffix(".outcome")
    outcome.write_text("crashed or hung", "utf-8")
    if child := os.fork():
        os.waitpid(child, 0)
        return
    try:
        signal.alarm(SECONDS)
        outcome.write_text(run(path), "utf-8")
    except Exception as error:
        outcome.write_text(f"{type(error).__name__}: {error}", "utf-8")
    finally:
        os._exit(0)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    paddle.enable_static()
    paddle.disable_signal_handler()
    faulthandler.disable()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_DATA, (MOST_BYTES, MOST_BYTES))
    for path in sorted(Path(sys.argv[1]).glob("*.json")):
        attempt(path)
