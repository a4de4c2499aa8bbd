"""Saves relu(x @ w) with real Paddle, or runs a saved model: paddle_model.py save|run PREFIX."""

import sys

import numpy as np
import paddle

command, prefix = sys.argv[1:]
paddle.enable_static()
executor = paddle.static.Executor(paddle.CPUPlace())
if command == "save":
    x = paddle.static.data("x", [1, 2], "float32")
    values = paddle.nn.initializer.Assign(np.array([[1, 2], [3, 4]], "float32"))
    w = paddle.create_parameter([2, 2], "float32", name="w", default_initializer=values)
    y = paddle.nn.functional.relu(paddle.matmul(x, w))
    executor.run(paddle.static.default_startup_program())
    paddle.static.save_inference_model(prefix, [x], [y], executor)
else:
    program, _, outputs = paddle.static.load_inference_model(prefix, executor)
    [result] = executor.run(program, feed={"x": np.array([[1, -2]], "float32")}, fetch_list=outputs)
    print(result.tolist())
