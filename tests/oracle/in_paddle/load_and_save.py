"""load_and_save.py FOLDER PROGRAM...: have Paddle 3.3 load each program, and save it as FOLDER/N.json.

N counts from 0. A program that does not load leaves no file.
"""

import json
import sys
from pathlib import Path

import paddle
from paddle.base import core

if __name__ == "__main__":
    folder, *paths = sys.argv[1:]
    paddle.enable_static()
    for number, path in enumerate(paths):
        program = paddle.static.Program()
        try:
            core.deserialize_pir_program(path, program)
        except (ValueError, RuntimeError) as error:
            print(f"{path}: {error}", file=sys.stderr)
            continue
        trainable = json.loads(Path(path).read_bytes())["base_code"]["trainable"]
        core.serialize_pir_program(program, f"{folder}/{number}.json", True, False, trainable)
