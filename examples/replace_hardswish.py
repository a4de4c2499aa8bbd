"""replace_hardswish.py MODEL OUT: write each `hardswish` as x * clip(x / 6 + 0.5, 0, 1)."""

import sys

import pirls

program = pirls.load(sys.argv[1])
for op in program.walk():
    if op.name == "pd_op.hardswish":
        x = op.operands[0]
        ramp = program.insert("scale", [x, 1 / 6], {"bias": 0.5}, before=op)
        gate = program.insert("clip", [ramp.results[0], 0.0, 1.0], before=op)
        product = program.insert("multiply", [x, gate.results[0]], before=op)
        op.results[0].replace_all_uses(product.results[0])
        op.erase()
pirls.save(program, sys.argv[2])
