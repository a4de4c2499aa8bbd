"""fold_batch_norm.py MODEL OUT: fold each batch norm of an inference model into the `conv2d` before it."""

import sys

import numpy as np

import pirls

program = pirls.load(sys.argv[1])
for norm in [op for op in program.walk() if op.name in ("pd_op.batch_norm", "pd_op.batch_norm_")]:
    x, *held = norm.operands
    kernel = x.op.operands[1] if x.op and x.op.name == "pd_op.conv2d" else None
    if not all(v and v.name in program.weights and len(v.users) == 1 for v in (kernel, *held)) or x.users[1:]:
        continue
    filters, mean, variance, scale, bias = (np.asarray(program.weights[v.name]) for v in (kernel, *held))
    factor = scale / np.sqrt(variance + norm.attributes["epsilon"])
    program.weights[kernel.name] = (filters * factor.reshape(-1, 1, 1, 1)).astype(filters.dtype)
    shape = (-1, 1, 1) if norm.attributes["data_format"] == "NCHW" else (-1,)
    shift = program.add_parameter(f"{kernel.name}.shift", (bias - mean * factor).reshape(shape))
    norm.results[0].replace_all_uses(program.insert("add", [x, shift], before=norm).results[0])
    for op in (norm, *(value.op for value in held)):
        op.erase()
pirls.save(program, sys.argv[2])
