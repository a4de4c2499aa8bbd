"""attempt_models.py ENGINE:PROGRAM...: run each program, and print a JSON list of "ok" or Paddle's error.

ENGINE is `load`, `verify`, `executor`, `predictor` or `onednn`. The programs have no weights. Paddle 3.0
has no predictor for those. Those that run take `x`, of shape [1, 2, 4, 4], and end in a fetch.
"""

import json
import multiprocessing
import sys
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool

import numpy as np
import paddle
from paddle import inference
from paddle.base import core

X = np.linspace(0.1, 0.9, 32, dtype="float32").reshape(1, 2, 4, 4)


def load(path):
    program = paddle.static.Program()
    core.deserialize_pir_program(path, program, *([1] if paddle.__version__ < "3.1" else []))
    return program


def verify(path):
    """Loading checks nothing. The predictor's first pass does."""
    passes = paddle.pir.PassManager()
    passes.add_pass("identity_op_clean_pass", {})
    passes.run(load(path))


def executor(path):
    program = load(path)
    fetch = program.global_block().ops[-1]
    output = fetch.operand_source(0)
    program.global_block().remove_op(fetch)
    paddle.static.Executor().run(program, feed={"x": X}, fetch_list=[output])


def predictor(path, onednn=False):
    config = inference.Config()
    config.set_prog_file(path)
    config.enable_mkldnn() if onednn else config.disable_mkldnn()  # 3.1 has only the old names
    model = inference.create_predictor(config)
    model.get_input_handle("x").copy_from_cpu(X)
    model.run()


def onednn(path):
    predictor(path, onednn=True)


def attempt(argument):
    engine, path = argument.split(":", 1)
    try:
        globals()[engine](path)
    except Exception as error:
        return str(error)
    return "ok"


def outcomes(arguments):
    """Paddle may crash, so the attempts are made in a child, which is replaced when it dies."""
    pool = None
    for argument in arguments:
        pool = pool or ProcessPoolExecutor(1, multiprocessing.get_context("fork"))
        try:
            yield pool.submit(attempt, argument).result()
        except BrokenProcessPool:
            pool = None
            yield "Segmentation fault"


if __name__ == "__main__":
    paddle.enable_static()
    print(json.dumps(list(outcomes(sys.argv[1:]))))
