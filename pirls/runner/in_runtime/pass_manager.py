"""The jobs that run Paddle's passes."""

from __future__ import annotations

import mmap
import re
from collections.abc import Iterator
from pathlib import Path
from types import ModuleType

import numpy as np
import paddle
from paddle.base import core

_EVERY_LEVEL = 4  # a lower one skips passes without a word
_SHAPE_PASS = "shape_optimization_pass"  # it is in no registry
_LONGEST_NAME = 100
_OP_LINE = re.compile(r'\s*\([^()]*\) = "')


def unknown(_: ModuleType, names: list[str]) -> list[str]:
    return [name for name in names if name != _SHAPE_PASS and not _exists(name)]


def _exists(name: str) -> bool:
    try:
        paddle.pir.PassManager(_EVERY_LEVEL).add_pass(name, {})
    except Exception:
        return False
    return True


def known(_: ModuleType) -> list[str]:
    """Paddle does not list its passes, but each leaves a symbol in its library, or on Windows its name."""
    with open(core.libpaddle.__file__, "rb") as stream:
        library = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    names = re.findall(rb"TouchPirPassRegistrar_(\w+?)(?:v\0|@)", library)
    if not names:
        ends = (found.end() - 1 for found in re.finditer(rb"_pass\0", library))
        names = [re.split(rb"\W", library[end - _LONGEST_NAME : end])[-1] for end in ends]
    return sorted({_SHAPE_PASS, *filter(_exists, {name.decode() for name in names})})


def predict(engine: ModuleType, model: str, weights: str, names: list[str]) -> str:
    """JSON, after the predictor has run the passes."""
    folder = Path(model).parent
    config = engine.configured(model, weights)
    config.enable_custom_passes(names, True)
    config.set_optim_cache_dir(str(folder))
    config.enable_save_optim_model(True)
    paddle.inference.create_predictor(config)
    return (folder / "_optimized.json").read_text("utf-8")


def apply(
    engine: ModuleType,
    model: str,
    weights: str,
    parameters: list[str],
    passes: list[tuple[str, dict[str, object]]],
    printed: str,
) -> str:
    """JSON, or text with shapes. The print goes to the file `printed` first, since saving may abort."""
    program, scope, place = _loaded(model), paddle.static.global_scope(), paddle.CPUPlace()
    tensors = [scope.var(name).get_tensor() for name in parameters]
    for tensor in tensors:
        tensor.set(np.zeros(1, "float32"), place)  # loading needs them to hold something
    if tensors:
        core.load_combine_func(weights, parameters, tensors, False, place)
    manager = paddle.pir.PassManager(_EVERY_LEVEL)
    for name, options in passes:
        if name == _SHAPE_PASS:
            core.pir.infer_symbolic_shape_pass(manager, program)
        else:
            manager.add_pass(name, {**options, "__param_scope__": scope})
    manager.run(program)
    if _SHAPE_PASS in dict(passes):
        return _with_shapes(program)
    Path(printed).write_text(str(program), "utf-8")
    saved = Path(model).with_name("_optimized.json")
    engine.save_json(program, str(saved))
    return saved.read_text("utf-8")


def _with_shapes(program: paddle.static.Program) -> str:
    """Paddle neither prints nor saves what the pass notes for an op's first result, so this adds it."""
    lines, ops = str(program).split("\n"), _walk(program.global_block())
    for index, line in enumerate(lines):
        if _OP_LINE.match(line) and (op := next(ops)).has_attr("sym_shape_str") and not [*op.blocks()]:
            shapes = op.str_attr("sym_shape_str")
            lines[index] += f" {{ {shapes} }}" if shapes.startswith("(") else f" {{ ({shapes}) }}"
    return "\n".join(lines)


def _walk(block: paddle.pir.Block) -> Iterator[paddle.pir.Operation]:
    for op in block.ops:
        yield op
        for inner in op.blocks():
            yield from _walk(inner)


def verify(_: ModuleType, model: str) -> None:
    """Paddle verifies a program only after a pass, so this runs one that has next to nothing to do."""
    manager = paddle.pir.PassManager(_EVERY_LEVEL)
    manager.add_pass("map_op_to_another_pass", {})
    manager.run(_loaded(model))


def _loaded(model: str) -> paddle.static.Program:
    paddle.enable_static()
    _register_onednn()
    program = paddle.static.Program()
    core.deserialize_pir_program(model, program)
    return program


def _register_onednn() -> None:
    """Until an executor has run, oneDNN's passes make ops without a name."""
    program = paddle.static.Program()
    with paddle.static.program_guard(program):
        result = paddle.full([1], 0)
    paddle.static.Executor(paddle.CPUPlace()).run(program, fetch_list=[result])
