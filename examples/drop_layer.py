"""drop_layer.py MODEL OUT LAYER: drop a layer with one input and one output, and its parameters."""

import sys

import pirls

program, layer = pirls.load(sys.argv[1]), sys.argv[3].rstrip("/") + "/"
ops = [op for op in program.walk() if op.attributes.get("struct_name", "").startswith(layer)]
if not ops:
    sys.exit(f"no op has a struct_name that starts with {layer}")
used = dict.fromkeys(value for op in ops for value in op.operands if value and value.op not in ops)
parameters = [value for value in used if value.name in program.parameters]
(source,) = (value for value in used if value not in parameters)
(result,) = (value for op in ops for value in op.results if set(value.users) - set(ops))
result.replace_all_uses(source)
for op in reversed(ops):
    op.erase()
for parameter in parameters:
    if not parameter.users:
        parameter.op.erase()
pirls.save(program, sys.argv[2])
