"""Run pirls's demo, tests and checks. Each task sets up what it uses."""

import argparse
import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
PADDLE_ENVS = Path(os.environ.get("PIRLS_PADDLE_ENVS") or ROOT / ".paddle").resolve()
PADDLE_RELEASES = ("3.0.0", "3.3.1")
# For each environment: a module that shows it to be whole, and what pip installs there.
RUNTIMES = {
    "2.6.2": ("paddle", "paddlepaddle==2.6.2", "numpy<2", "setuptools"),
    "lite": ("paddlelite.lite", "paddlelite==2.13rc0", "numpy<2"),
    "openvino": ("openvino", "--no-deps", "openvino==2026.5.1", "numpy", "packaging"),  # no telemetry
    "onnxruntime": ("onnx, onnxruntime", "onnxruntime==1.32.0", "onnx", "numpy"),
}
PADDLE2ONNX = ("paddle2onnx==2.1.0", "paddlepaddle==3.1.1", "packaging", "setuptools")  # the benchmark's peer
EXTENSION = ROOT / "vscode-extension"
E2E = EXTENSION / "e2e"
CODE_SERVER = Path(os.environ.get("PIRLS_CODE_SERVER") or ROOT / ".code-server").resolve()
CODE_SERVER_RELEASE = "4.114.0"


def executable(environment: Path, name: str) -> Path:
    return environment / "Scripts" / f"{name}.exe" if os.name == "nt" else environment / "bin" / name


def run(program: str | Path, *args: str | Path, cwd: Path = ROOT) -> None:
    """Show a command and run it in the checkout. Its failure ends the task with the same status."""
    print("$", shlex.join([Path(program).stem, *map(str, args)]), flush=True)
    if status := subprocess.call([program, *args], cwd=cwd):
        sys.exit(status)


def required(name: str) -> str:
    return shutil.which(name) or sys.exit(f"This task needs {name}, which is not on PATH.")


def succeeds(*command: str | Path) -> bool:
    return Path(command[0]).exists() and subprocess.run(command, capture_output=True).returncode == 0


def pip_install(environment: Path, *requirements: str) -> None:
    python = executable(environment, "python")
    if not succeeds(python, "-m", "pip", "--version"):
        run(sys.executable, "-m", "venv", environment)
    run(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *requirements)


def conda_install(environment: Path, *packages: str) -> None:
    run(
        required("micromamba"),
        "create",
        "--yes",
        "--quiet",
        "-p",
        environment,
        "-c",
        "conda-forge",
        *packages,
    )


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


def fuzz(*arguments: str) -> None:
    """fuzz the readers with atheris: fuzz [all|text|log|json|weights] [SECONDS]"""
    setup()
    python = executable(VENV, "python")
    if not succeeds(python, "-c", "import atheris"):
        pip_install(VENV, "--editable", ".[fuzz]")
    run(python, "-m", "tools.fuzz", *arguments)


def python_with_paddle(release: str) -> Path:
    environment = PADDLE_ENVS / release
    python = executable(environment, "python")
    if not succeeds(python, "-c", "import paddle"):
        # Paddle imports setuptools without requiring it, and venv leaves it out from Python 3.12 on.
        pip_install(environment, f"paddlepaddle=={release}", "setuptools")
    return python


def setup_paddle() -> None:
    """install each tested Paddle release that is missing, in an environment of its own"""
    for release in PADDLE_RELEASES:
        python_with_paddle(release)


def setup_runtimes(*names: str) -> None:
    """install each runtime that pirls converts for, or those named, in an environment of its own"""
    for name in names or RUNTIMES:
        module, *requirements = RUNTIMES.get(name) or sys.exit(f"Choose from {', '.join(RUNTIMES)}.")
        environment = PADDLE_ENVS / name
        if succeeds(executable(environment, "python"), "-c", f"import {module}"):
            continue
        if name == "lite":  # its newest wheel is for Python 3.10
            conda_install(environment, "python=3.10", "pip")
        pip_install(environment, *requirements)


def paddle(*pytest_args: str) -> None:
    """run the tests that drive real Paddle releases and the other runtimes"""
    setup_paddle()
    setup_runtimes()
    test("tests/oracle", *pytest_args)


def windows(*pytest_args: str) -> None:
    """run the tests in Windows's Python, under Wine"""
    tool("python", "-m", "tools.wine", *pytest_args)


def setup_windows() -> None:
    """install Wine with apt, and Windows's Python, Paddle and ONNX Runtime in .wine"""
    windows("--setup")


def npm(package: Path, *scripts: str) -> None:
    """Run a package's scripts, after installing its dependencies if its lock file has changed."""
    stamp = package / "node_modules" / "package-lock.sha256"
    digest = hashlib.sha256((package / "package-lock.json").read_bytes()).hexdigest()
    if not (stamp.exists() and stamp.read_text() == digest):
        run(required("npm"), "ci", "--no-audit", "--no-fund", cwd=package)
        stamp.write_text(digest)
    for script in scripts:
        run(required("npm"), "run", script, cwd=package)


def vsix() -> None:
    """build the VS Code extension, as vscode-extension/pirls.vsix"""
    npm(EXTENSION, "package")


def extension() -> None:
    """lint and type-check the VS Code extension, and run its unit tests"""
    npm(EXTENSION, "lint", "test")
    npm(E2E, "lint")


def setup_vscode() -> None:
    """install code-server with micromamba and Chromium with apt, if they are missing"""
    if not executable(CODE_SERVER, "code-server").exists():
        conda_install(CODE_SERVER, f"code-server={CODE_SERVER_RELEASE}")
    apt_install_for("chromium", "chromium", "fonts-dejavu-core")


def apt_install_for(program: str, *packages: str) -> None:
    if not shutil.which(program):
        apt = [required("apt-get"), "-qq"]
        if os.geteuid():
            apt.insert(0, required("sudo"))
        run(*apt, "update")
        run(*apt, "install", "--no-install-recommends", *packages)


def setup_graphviz() -> None:
    """install Graphviz with apt if it is missing, since the test of SVG output skips without it"""
    apt_install_for("dot", "graphviz")


def benchmark(*options: str) -> None:
    """measure speed and memory beside MLIR's language server, Paddle, Paddle2ONNX and Netron"""
    if {"-h", "--help"} & set(options):  # which is no reason to install the peers
        return tool("python", "-m", "benchmarks", "--help")
    apt_install_for("mlir-lsp-server-22", "mlir-22-tools")
    apt_install_for("time", "time")
    setup_runtimes()
    peer = PADDLE_ENVS / "paddle2onnx"
    if ("onnx" in options or "--measures" not in options) and not executable(peer, "paddle2onnx").exists():
        pip_install(peer, *PADDLE2ONNX)
    if "viewing" in options or "--measures" not in options:
        prepare_vscode()
        pip_install(VENV, "--upgrade", "netron")  # which refuses to start once it is half a year old
    tool("python", "-m", "benchmarks", f"--paddle-python={python_with_paddle(PADDLE_RELEASES[-1])}", *options)


def prepare_vscode() -> None:
    setup()
    setup_vscode()
    vsix()
    python_with_paddle(PADDLE_RELEASES[-1])
    os.environ.update(PIRLS_CODE_SERVER=str(CODE_SERVER), PIRLS_PADDLE_ENVS=str(PADDLE_ENVS))
    npm(E2E)


def e2e() -> None:
    """test the packaged extension in a real VS Code, and what it writes in Paddle and ONNX Runtime"""
    setup_runtimes("onnxruntime")
    prepare_vscode()
    npm(E2E, "test")


def screenshots() -> None:
    """take the pictures in docs/images, in a real VS Code"""
    prepare_vscode()
    npm(E2E, "screenshots")


PYTEST_TASKS: list[Callable[..., None]] = [test, packaging, paddle, windows]
EXTENSION_TASKS = [vsix, extension, e2e, screenshots]
TASKS: list[Callable[..., None]] = [
    demo,
    *PYTEST_TASKS,
    lint,
    fuzz,
    benchmark,
    *EXTENSION_TASKS,
    setup,
    setup_paddle,
    setup_runtimes,
    setup_vscode,
    setup_windows,
    setup_graphviz,
]


def main() -> None:
    if sys.version_info < (3, 10):  # noqa: UP036 - any Python can start this script
        sys.exit("pirls needs Python 3.10 or later.")
    parser = argparse.ArgumentParser(
        description=__doc__, epilog="test, packaging, paddle and windows pass arguments to pytest."
    )
    commands = parser.add_subparsers(required=True, metavar="TASK")
    for task in TASKS:
        name = task.__name__.replace("_", "-")
        commands.add_parser(name, help=task.__doc__, add_help=task is not benchmark).set_defaults(task=task)
    options, rest = parser.parse_known_args()
    if rest and options.task not in [*PYTEST_TASKS, fuzz, benchmark, setup_runtimes]:
        parser.error(f"unrecognized arguments: {shlex.join(rest)}")
    options.task(*rest)


if __name__ == "__main__":
    main()
