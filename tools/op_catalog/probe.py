"""Run by the Python that has Paddle: write what that Paddle says of itself to `probe.json`.

The only argument is a scratch folder. Nothing of pirls is imported here.
"""

import ctypes
import importlib
import json
import os
import re
import subprocess
import sys
import sysconfig
from pathlib import Path
from typing import Any

CONCEPT_SYMBOL = re.compile(r"(_ZN3pir6detail14TypeIdResolverI\w*\d(\w+(?:Trait|Interface))EE3id_E)")


def add_concepts(shim: ctypes.CDLL, package: Path) -> None:
    """Give the shim the id of each trait and interface that Paddle exports.

    The symbols are used because some of the headers include glog's, which the wheel lacks.
    """
    symbols = subprocess.check_output(["nm", "-D", package / "base/libpaddle.so"], text=True)
    for symbol, name in CONCEPT_SYMBOL.findall(symbols):
        shim.add_concept(name.encode(), ctypes.byref(ctypes.c_char.in_dll(shim, symbol)))


def build_shim(package: Path, scratch: Path) -> ctypes.CDLL:
    include = package / "include"
    folders = [include, include / "third_party", sysconfig.get_path("include")]
    libraries = ["base/libpaddle.so", "libs/libcommon.so", "libs/libphi_core.so"]
    subprocess.run(
        [
            os.environ.get("CXX", "g++"),
            *("-std=c++17", "-shared", "-fPIC", "-w"),
            *(f"-I{folder}" for folder in folders),
            Path(__file__).with_name("shim.cc"),
            *(package / library for library in libraries),
            *("-o", scratch / "shim.so"),
        ],
        check=True,
    )
    return ctypes.CDLL(str(scratch / "shim.so"))


def format_version(paddle: Any, scratch: Path) -> int:
    """Save a small model and read the version that Paddle stamped on it."""
    paddle.enable_static()
    x = paddle.static.data("x", [1])
    paddle.static.save_inference_model(str(scratch / "model"), [x], [-x], paddle.static.Executor())
    return int(json.loads((scratch / "model.json").read_bytes())["base_code"]["version"])


def main(scratch: Path) -> None:
    paddle: Any = importlib.import_module("paddle")
    package = Path(paddle.__file__).parent
    paddle.base.libpaddle.pir.register_paddle_dialect()
    paddle.base.libpaddle.pir.register_dist_dialect()
    shim = build_shim(package, scratch)
    add_concepts(shim, package)
    shim.registered_ops.restype = ctypes.c_char_p
    report = {
        # Asked first, because saving a model may register more dialects.
        "ops": json.loads(shim.registered_ops()),
        "wheel": paddle.__version__,
        "version": format_version(paddle, scratch),
        "include": str(package / "include"),
    }
    (scratch / "probe.json").write_text(json.dumps(report), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
