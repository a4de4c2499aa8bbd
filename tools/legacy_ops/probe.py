"""Run by a Python that has Paddle: write what it knows of legacy ops to `probe.json` in a scratch folder.

Paddle 2 describes the ops, and Paddle 3 knows their new names. Nothing of pirls is imported here.
"""

import ctypes
import importlib
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

# Paddle's header logs through glog, whose own headers the wheel lacks.
NO_LOGGING = "#include <iostream>\n#define VLOG(level) if (false) std::cerr\n"


def names(paddle: Any, scratch: Path) -> list[list[str]]:
    package = Path(paddle.__file__).parent
    (scratch / "glog").mkdir()
    (scratch / "glog/logging.h").write_text(NO_LOGGING)
    compiler = [os.environ.get("CXX", "g++"), "-std=c++17", "-shared", "-fPIC", "-w"]
    inputs = [Path(__file__).with_name("shim.cc"), package / "base/libpaddle.so"]
    subprocess.run(
        [*compiler, f"-I{scratch}", f"-I{package}/include", *inputs, "-o", scratch / "shim.so"], check=True
    )
    shim = ctypes.CDLL(str(scratch / "shim.so"))
    shim.legacy_names.restype = ctypes.c_char_p
    return [line.split() for line in shim.legacy_names().decode().splitlines()]


def slots(variables: Any) -> dict[str, str]:
    flags = ("duplicable", "dispensable")
    return {each.name: " ".join(flag for flag in flags if getattr(each, flag)) for each in variables}


def ops(paddle: Any) -> dict[str, Any]:
    core, found = paddle.base.core, {}
    kinds = paddle.base.proto.framework_pb2.AttrType
    for proto in paddle.base.framework.get_all_op_protos():
        defaults = core.get_op_attrs_default_value(proto.type.encode())
        plain = {
            name: value for name, value in defaults.items() if isinstance(value, (int, float, str, list))
        }
        attributes = {
            each.name: [kinds.Name(each.type).lower(), plain.get(each.name)] for each in proto.attrs
        }
        found[proto.type] = {
            "inputs": slots(proto.inputs),
            "outputs": slots(proto.outputs),
            "attributes": attributes,
        }
    return found


def main(scratch: Path) -> None:
    paddle: Any = importlib.import_module("paddle")
    facts = ops(paddle) if paddle.__version__.startswith("2.") else names(paddle, scratch)
    report = {"wheel": paddle.__version__, "facts": facts}
    (scratch / "probe.json").write_text(json.dumps(report, default=lambda _: None), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
