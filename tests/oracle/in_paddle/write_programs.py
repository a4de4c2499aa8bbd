"""Write a spread of programs into a folder, as this Paddle saves and prints them.

NAME.json is the saved program and NAME.pir the print of it once loaded again. For a training program,
NAME_live.pir is the print before saving; one that Paddle cannot save has only that.
"""

import argparse
import multiprocessing
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import exported
import paddle
import tensor_apis
import training

core = paddle.base.core


def write_print(program, path):
    path.write_bytes(str(program).encode())


def print_saved(path):
    program = paddle.static.Program()
    core.deserialize_pir_program(str(path), program)
    write_print(program, path.with_suffix(".pir"))


def save(program, path):
    version = [1] if paddle.__version__.startswith("3.0.") else []
    core.serialize_pir_program(program, str(path), *version)
    print_saved(path)


def write_exported(build, path):
    layer, spec = build()
    layer.eval()
    with tempfile.TemporaryDirectory() as scratch:
        paddle.jit.save(paddle.jit.to_static(layer, input_spec=spec, full_graph=True), f"{scratch}/model")
        shutil.copy(f"{scratch}/model.json", path)
    print_saved(path)


def static_program(build):
    paddle.enable_static()
    main = paddle.static.Program()
    with paddle.static.program_guard(main, paddle.static.Program()):
        build()
    return main


def write_static(build, path):
    save(static_program(build), path)


def write_live(build, path):
    program = static_program(build)
    write_print(program, path.with_name(f"{path.stem}_live.pir"))
    return program


def write_training(build, path):
    save(write_live(build, path), path)


def writers(everything):
    families = [
        (write_exported, exported.PROGRAMS | (exported.LARGE_PROGRAMS if everything else {})),
        (write_static, tensor_apis.PROGRAMS),
        (write_training, training.PROGRAMS | (training.LARGE_PROGRAMS if everything else {})),
        (write_live, training.UNSAVABLE_PROGRAMS),
    ]
    return {name: partial(write, build) for write, programs in families for name, build in programs.items()}


def write(name, folder):
    writers(everything=True)[name](folder / f"{name}.json")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="write only these programs")
    parser.add_argument("--all", action="store_true", help="add the large programs")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    failed = []
    # A process each: Paddle keeps global modes and name counters, and aborts on some errors.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    for name in options.names or writers(options.all):
        process = context.Process(target=write, args=(name, options.folder), name=name)
        process.start()
        process.join()
        if process.exitcode:
            failed.append(name)
    if failed:
        sys.exit(f"Paddle could not write: {', '.join(failed)}")


if __name__ == "__main__":
    main()
