"""Generate what pirls knows of the legacy format, from the installed runtimes.

Needs Linux, g++ and `python dev.py setup-runtimes`. See docs/contributing/catalog.md.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from dev import PADDLE_ENVS, PADDLE_RELEASES, ROOT, executable

TABLE = ROOT / "pirls/formats/pdmodel/legacy_ops.txt"
PROBES = ROOT / "tools/legacy_ops"
# Every op has these, and no runtime looks at them.
BOOKKEEPING = {"op_role", "op_role_var", "op_namescope", "op_callstack", "op_device", "with_quant_attr"}


def ask(environment: str, script: str, *arguments: str) -> Any:
    with tempfile.TemporaryDirectory() as scratch:
        python = executable(PADDLE_ENVS / environment, "python")
        command = [str(python), "-W", "ignore", str(PROBES / script), scratch, *arguments]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        return json.loads((Path(scratch) / "probe.json").read_bytes())


def legacy_ops() -> dict[str, Any]:
    """Each op that Paddle 2 describes, with the name that it and its parts have in PIR."""
    ops: dict[str, Any] = ask("2.6.2", "probe.py")["facts"]
    for name, op in ops.items():
        op["attributes"] = {key: value for key, value in op["attributes"].items() if key not in BOOKKEEPING}
        op.update(pir=name, names={}, slots={})
    for fact, legacy, *rest in sorted(ask(PADDLE_RELEASES[-1], "probe.py")["facts"]):
        if legacy in ops and fact == "op":
            ops[legacy]["pir"] = rest[0]
        elif legacy in ops and fact == "argument":
            ops[legacy]["names"][rest[0]] = rest[1]
        elif legacy in ops:
            ops[legacy]["slots"].setdefault(rest[0], []).append(rest[1])
    return ops


def as_lines(entries: dict[str, Any]) -> str:
    """One entry a line, so that it can be read on demand and its changes can be seen."""
    return "".join(f"{name} {json.dumps(entries[name], separators=(',', ':'))}\n" for name in sorted(entries))


def table() -> str:
    return as_lines({name: {"pir": op.pop("pir"), **op} for name, op in legacy_ops().items()})


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail on a difference")
    if not parser.parse_args().check:
        TABLE.write_text(table(), encoding="utf-8")
    elif TABLE.read_text(encoding="utf-8") != table():
        print(f"{TABLE.name} is out of date. To update: python -m tools.target_tables")
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
