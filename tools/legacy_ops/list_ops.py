"""Run by a target's own Python: write its version and the ops that it reads to `probe.json`.

The arguments are a scratch folder, the target's name and every legacy op.
"""

import importlib
import importlib.metadata
import json
import os
import re
import sys
from pathlib import Path
from typing import Any


def lite(scratch: Path, legacy: list[str]) -> list[str]:
    optimiser = importlib.import_module("paddlelite.lite").Opt()
    optimiser.set_valid_places("x86")
    with open(scratch / "listing", "w") as listing:
        os.dup2(listing.fileno(), 1)  # the list is printed from C++
        optimiser.print_supported_ops()
    rows = (scratch / "listing").read_text().splitlines()
    return [row.split()[0] for row in rows if re.fullmatch(r"\s*\w+(\s+Y)+\s*", row)]


def field(number: int, payload: bytes) -> bytes:
    return bytes([number << 3 | 2, len(payload)]) + payload


def openvino(scratch: Path, legacy: list[str]) -> list[str]:
    """It has no list, but its complaint about a program of one op tells whether it knows that op."""
    core, known = importlib.import_module("openvino").Core(), []
    for name in legacy:
        block = b"\x08\x00\x10\x00" + field(4, field(3, name.encode()))
        (scratch / "op.pdmodel").write_bytes(field(1, block))
        if not (child := os.fork()):  # an op without operands may crash it
            try:
                core.read_model(scratch / "op.pdmodel")
            except Exception as error:
                os._exit(2 if "No creator found" in str(error) else 0)
            os._exit(0)
        if os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) != 2:
            known.append(name)
    return known


def paddle2onnx(scratch: Path, legacy: list[str]) -> list[str]:
    importlib.import_module("paddle")
    native: Any = importlib.import_module("paddle2onnx.paddle2onnx_cpp2py_export")
    return list(native.get_all_supported_operators_pir())


def main(scratch: Path, target: str, legacy: list[str]) -> None:
    ops = {"lite": lite, "openvino": openvino, "paddle2onnx": paddle2onnx}[target](scratch, legacy)
    version = importlib.metadata.version("paddlelite" if target == "lite" else target)
    (scratch / "probe.json").write_text(json.dumps({"version": version, "ops": sorted(set(ops))}))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], sys.argv[3:])
