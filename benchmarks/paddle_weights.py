"""Run it with Paddle's Python: `paddle_weights.py build STEM MEGABYTES`, or `resave STEM NEW_STEM`."""

import sys

import paddle

LAYERS = 400  # half of them unused, as in a detector that was exported with its training branches


def build(stem: str, megabytes: str) -> None:
    width = round((int(megabytes) * 1e6 / 4 / LAYERS) ** 0.5)
    program, startup = paddle.static.Program(), paddle.static.Program()
    with paddle.static.program_guard(program, startup):
        layers = [paddle.nn.Linear(width, width) for _ in range(LAYERS)]
        value = paddle.static.data("x", [-1, width], "float32")
        for layer in layers[::2]:
            value = paddle.nn.functional.relu(layer(value)) + value
        paddle._pir_ops.fetch(value, "out", 0)
    paddle.static.Executor(paddle.CPUPlace()).run(startup)
    # `save_inference_model` would prune. The last flag keeps `persistable`, or no weights would be loaded.
    paddle.base.core.serialize_pir_program(program, f"{stem}.json", True, False, True)
    paddle.static.pir_io.save_vars_pir(dirname="", main_program=program, filename=f"{stem}.pdiparams")


def resave(stem: str, new_stem: str) -> None:
    executor = paddle.static.Executor(paddle.CPUPlace())
    program, _, outputs = paddle.static.load_inference_model(stem, executor)
    inputs = [op.result(0) for op in program.global_block().ops if op.name() == "pd_op.data"]
    paddle.static.save_inference_model(new_stem, inputs, outputs, executor, program=program)


if __name__ == "__main__":
    paddle.enable_static()
    {"build": build, "resave": resave}[sys.argv[1]](sys.argv[2], sys.argv[3])
