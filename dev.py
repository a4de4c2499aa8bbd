"""Run pirls's demo, tests and checks. Needs only Python: each task sets up what it uses."""

import argparse
import hashlib
import os
import shlex
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PADDLE_ENVS = Path(os.environ.get("PIRLS_PADDLE_ENVS") or ROOT / ".paddle").resolve()
PADDLE_RELEASES = ("3.0.0", "3.3.1")


def executable(environment: Path, name: str) -> Path:
    return environment / "Scripts" / f"{name}.exe" if os.name == "nt" else environment / "bin" / name


def run(program: str | Path, *args: str | Path) -> None:
    """Show a command and run it in the checkout. Its failure ends the task with the same status."""
    print("$", shlex.join([Path(program).stem, *map(str, args)]), flush=True)
    if status := subprocess.call([program, *args], cwd=ROOT):
        sys.exit(status)


def succeeds(*command: str | Path) -> bool:
    return Path(command[0]).exists() and subprocess.run(command, capture_output=True).returncode == 0


def pip_install(environment: Path, *requirements: str) -> None:
    python = executable(environment, "python")
    if not succeeds(python, "-m", "pip", "--version"):
        run(sys.executable, "-m", "venv", environment)
    run(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *requirements)


def setup() -> None:
    """install pirls and its development tools in .venv"""
    stamp = VENV / "pyproject.sha256"
    # The path counts too: an editable install does not survive a move of the checkout.
    digest = hashlib.sha256(os.fsencode(ROOT) + (ROOT / "pyproject.toml").read_bytes()).hexdigest()
    if not (executable(VENV, "python").exists() and stamp.exists() and stamp.read_text() == digest):
        pip_install(VENV, "--editable", ".[test,lint]")
        stamp.write_text(digest)


def tool(name: str, *args: str) -> None:
    setup()
    run(executable(VENV, name), *args)


def demo() -> None:
    """check a program that Paddle printed, and convert it to the JSON that Paddle loads"""
    (ROOT / "build").mkdir(exist_ok=True)
    tool("pirls", "check", "examples/model.pir")
    tool("pirls", "convert", "examples/model.pir", "-o", "build/model.json")
    tool("pirls", "convert", "build/model.json")


def test(*pytest_args: str) -> None:
    """run the tests that need neither Paddle nor the network"""
    tool("pytest", "--numprocesses=auto", *pytest_args)


def lint() -> None:
    """run ruff, mypy and import-linter"""
    tool("ruff", "check", ".")
    tool("ruff", "format", "--check", ".")
    tool("mypy")
    tool("lint-imports")


def packaging(*pytest_args: str) -> None:
    """test pirls as installed from a wheel and from a git URL"""
    test("tests/test_install.py", *pytest_args)


def setup_paddle() -> None:
    """install each tested Paddle release that is missing, in an environment of its own"""
    for release in PADDLE_RELEASES:
        environment = PADDLE_ENVS / release
        if not succeeds(executable(environment, "python"), "-c", "import paddle"):
            # Paddle imports setuptools without requiring it, and venv leaves it out from Python 3.12 on.
            pip_install(environment, f"paddlepaddle=={release}", "setuptools")


def paddle(*pytest_args: str) -> None:
    """run the tests that drive real Paddle releases"""
    setup_paddle()
    test("tests/oracle", *pytest_args)


PYTEST_TASKS: list[Callable[..., None]] = [test, packaging, paddle]
TASKS: list[Callable[..., None]] = [demo, *PYTEST_TASKS, lint, setup, setup_paddle]


def main() -> None:
    if sys.version_info < (3, 10):  # noqa: UP036 - any Python can start this script
        sys.exit("pirls needs Python 3.10 or later.")
    parser = argparse.ArgumentParser(description=__doc__, epilog="Test tasks pass other arguments to pytest.")
    commands = parser.add_subparsers(required=True, metavar="TASK")
    for task in TASKS:
        commands.add_parser(task.__name__.replace("_", "-"), help=task.__doc__).set_defaults(task=task)
    options, rest = parser.parse_known_args()
    if rest and options.task not in PYTEST_TASKS:
        parser.error(f"unrecognized arguments: {shlex.join(rest)}")
    options.task(*rest)


if __name__ == "__main__":
    main()
