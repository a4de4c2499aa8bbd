"""Hands pirls a program that Paddle has just built. The arguments are the folders to import pirls from."""

import sys

import paddle

sys.path += sys.argv[1:]
import pirls

paddle.enable_static()
live = paddle.static.Program()
with paddle.static.program_guard(live):
    paddle.nn.functional.leaky_relu(paddle.static.data("x", [-1, 3]), 0.25)
program = pirls.loads(live)
print(program.inputs["x"].shape, [*program.walk()][-1].attributes["negative_slope"], pirls.check(live))
print(pirls.info(program)["version"])
for op, read in zip(live.global_block().ops, program.walk(), strict=True):
    assert list(read.attributes["op_callstack"]) == op.callstack
    assert __file__ in op.callstack[0]
assert "op_callstack" not in pirls.dumps(program)
