"""Has Paddle 3 translate a `.pdmodel` to PIR."""

from __future__ import annotations

from pathlib import Path
from types import ModuleType


def translate(engine: ModuleType, model: str, result: str) -> None:
    import paddle

    paddle.enable_static()
    with paddle.pir_utils.OldIrGuard():
        legacy = paddle.static.Program.parse_from_string(Path(model).read_bytes())
        ops = [op for block in legacy.blocks for op in block.ops]
        for op in ops:
            # An old file lacks the attributes that came later. Paddle 2 gave them defaults; this does too.
            op.desc.check_attrs()
        # The weights file has a tensor for each of these, but only those in use become parameters.
        used, block = {name for op in ops for name in op.input_arg_names}, legacy.global_block()
        for variable in [*block.vars.values()]:
            if paddle.static.io.is_persistable(variable) and variable.name not in used:
                copy = block.create_var(dtype=variable.dtype, shape=variable.shape)
                block.append_op("assign", {"X": variable}, {"Out": copy})
    engine.save_json(paddle.pir.translate_to_pir(legacy.desc), result)
