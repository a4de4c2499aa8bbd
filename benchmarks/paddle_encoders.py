"""paddle_encoders.py STEM LAYERS WIDTH: export a transformer's encoder, with a dynamic batch and length."""

import sys

import paddle

stem, layers, width = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
paddle.enable_static()
paddle.seed(0)
program, startup = paddle.static.Program(), paddle.static.Program()
with paddle.static.program_guard(program, startup):
    value = tokens = paddle.static.data("x", [-1, -1, width], "float32")
    for _ in range(layers):
        layer = paddle.nn.TransformerEncoderLayer(width, 4, 4 * width, 0, "gelu", normalize_before=True)
        layer.eval()
        value = layer(value)
executor = paddle.static.Executor(paddle.CPUPlace())
executor.run(startup)
paddle.static.save_inference_model(stem, [tokens], [value], executor, program=program)
