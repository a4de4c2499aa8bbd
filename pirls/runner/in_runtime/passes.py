"""The jobs that run Paddle's passes."""

from __future__ import annotations

import mmap
import os
import re
from types import ModuleType

import numpy as np
import paddle
from paddle.base import core

_EVERY_LEVEL = 4  # a lower one skips passes without a word


def unknown(_: ModuleType, names: list[str]) -> list[str]:
    return [name for name in names if not _exists(name)]


def _exists(name: str) -> bool:
    try:
        paddle.pir.PassManager(_EVERY_LEVEL).add_pass(name, {})
    except Exception:
        return False
    return True


def known(_: ModuleType) -> list[str]:
    """Paddle does not list its passes, but each leaves a symbol in its library."""
    with open(core.libpaddle.__file__, "rb") as stream:
        library = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
    return sorted({name.decode() for name in re.findall(rb"TouchPirPassRegistrar_(\w+?)(?:v\0|@)", library)})


def apply(
    engine: ModuleType, model: str, weights: str, parameters: list[str] | None, names: list[str]
) -> str:
    """JSON, or Paddle's print of what it cannot save. Without `parameters`, the predictor runs them."""
    folder = os.path.dirname(model)
    saved = os.path.join(folder, "_optimized.json")
    if parameters is None:
        config = engine.configured(model, weights)
        config.enable_custom_passes(names, True)
        config.set_optim_cache_dir(folder)
        config.enable_save_optim_model(True)
        paddle.inference.create_predictor(config)
    else:
        program = _transformed(model, weights, parameters, names)
        try:
            core.serialize_pir_program(program, saved, *([1] if paddle.__version__ < "3.1" else []))
        except Exception:
            return str(program)
    with open(saved, encoding="utf-8") as stream:
        return stream.read()


def _transformed(model: str, weights: str, parameters: list[str], names: list[str]) -> paddle.static.Program:
    paddle.enable_static()
    _register_onednn()
    program, scope, place = paddle.static.Program(), paddle.static.global_scope(), paddle.CPUPlace()
    core.deserialize_pir_program(model, program)
    tensors = [scope.var(name).get_tensor() for name in parameters]
    for tensor in tensors:
        tensor.set(np.zeros(1, "float32"), place)  # loading needs them to hold something
    if tensors:
        core.load_combine_func(weights, parameters, tensors, False, place)
    manager = paddle.pir.PassManager(_EVERY_LEVEL)
    for name in names:
        manager.add_pass(name, {"__param_scope__": scope})
    manager.run(program)
    return program


def _register_onednn() -> None:
    """Until an executor has run, oneDNN's passes make ops without a name."""
    program = paddle.static.Program()
    with paddle.static.program_guard(program):
        result = paddle.full([1], 0)
    paddle.static.Executor(paddle.CPUPlace()).run(program, fetch_list=[result])
