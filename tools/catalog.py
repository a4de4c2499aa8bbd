"""Add a Paddle release to the op catalog, or check the catalog against one.

Needs Linux, g++, nm and Python's headers. See docs/contributing/catalog.md.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from op_catalog import store
from op_catalog.entries import entries_of

TOOLS = Path(__file__).resolve().parent
DATA = TOOLS.parent / "pirls" / "dialects" / "data"


def install(wheel: str, scratch: Path) -> Path:
    """Install the official wheel in a new environment, and return its Python."""
    python = scratch / "venv" / "bin" / "python"
    subprocess.run([sys.executable, "-m", "venv", scratch / "venv"], check=True)
    # Paddle imports setuptools without requiring it.
    packages = [f"paddlepaddle=={wheel}", "setuptools"]
    subprocess.run([python, "-m", "pip", "install", "--quiet", *packages], check=True)
    return python


def ask_paddle(wheel: str, python: Path | None) -> store.ReleaseOps:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        probe = TOOLS / "op_catalog" / "probe.py"
        python = python or install(wheel, scratch)
        subprocess.run([python, "-W", "ignore", probe, scratch], check=True)
        report = json.loads((scratch / "probe.json").read_bytes())
        if report["wheel"] != wheel:
            raise ValueError(f"{python} has Paddle {report['wheel']}, not {wheel}")
        return store.ReleaseOps(report["version"], wheel, entries_of(report))


def differences(committed: store.ReleaseOps | None, real: store.ReleaseOps) -> list[str]:
    if committed is None:
        return [f"the catalog has no release {real.name}"]
    found = [
        f"{op} differs"
        for op in sorted(committed.ops.keys() | real.ops.keys())
        if store.differs(committed.ops.get(op), real.ops.get(op))
    ]
    if committed.version != real.version:
        found.append(f"the JSON format version is {real.version}, not {committed.version}")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", choices=["add"])
    parser.add_argument("wheel", help="the version of the paddlepaddle wheel, such as 3.3.1")
    parser.add_argument("--python", type=Path, help="a Python that has this wheel already")
    parser.add_argument("--check", action="store_true", help="write nothing; fail on a difference")
    arguments = parser.parse_args()
    try:
        releases = store.read(DATA)
        real = ask_paddle(arguments.wheel, arguments.python)
    except (OSError, ValueError, subprocess.CalledProcessError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    if not arguments.check:
        store.write(DATA, releases | {real.name: real})
    elif found := differences(releases.get(real.name), real):
        print(*found, f"To update: python tools/catalog.py add {real.wheel}", sep="\n")
        return 1
    print(f"The catalog matches Paddle {real.wheel}: {len(real.ops)} ops.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
