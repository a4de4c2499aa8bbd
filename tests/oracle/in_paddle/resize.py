"""resize.py PROGRAM...: feed each program ramps of several widths as `x`, and print its outputs as JSON."""

import json
import sys

import numpy as np
import paddle
from paddle.base import core


def outputs(path):
    program = paddle.static.Program()
    core.deserialize_pir_program(path, program, *([1] if paddle.__version__ < "3.1" else []))
    fetch = program.global_block().ops[-1]
    output = fetch.operand_source(0)
    program.global_block().remove_op(fetch)
    executor = paddle.static.Executor()
    for width in (10, 90, 170, 1000, 16_380):
        ramp = np.tile(np.arange(width, dtype="float32"), (1, 1, 10, 1))
        [result] = executor.run(program, feed={"x": ramp}, fetch_list=[output])
        yield [result.shape, result[0, 0, 0].tolist()]


if __name__ == "__main__":
    paddle.enable_static()
    print(json.dumps([list(outputs(path)) for path in sys.argv[1:]]))
