"""Run by Paddle2ONNX's own Python: write the ops that it converts to `probe.json` in the folder given."""

import importlib
import json
import sys
from pathlib import Path
from typing import Any

if __name__ == "__main__":
    importlib.import_module("paddle")
    native: Any = importlib.import_module("paddle2onnx.paddle2onnx_cpp2py_export")
    Path(sys.argv[1], "probe.json").write_text(
        json.dumps(sorted(set(native.get_all_supported_operators_pir())))
    )
