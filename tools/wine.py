"""Runs pytest in Windows's Python under Wine, for `python dev.py windows`.

`--setup` only installs what is missing, in `.wine`. Windows is Chinese, unless PIRLS_CODE_PAGE is 1252.
"""

import hashlib
import os
import shutil
import subprocess
import sys
import threading
from pathlib import Path

from dev import PADDLE_RELEASES, ROOT, RUNTIMES, VENV, apt_install_for, conda_install, pip_install

HOME = ROOT / ".wine"
PYTHON = HOME / "python"
RUNTIME_ENVS = HOME / "runtimes"
RELEASE = "3.11"
LOCALES = {"936": "zh_CN.UTF-8", "1252": "en_US.UTF-8"}  # Wine takes the code page from the name
# Wine 8 lacks bcryptprimitives.dll, which recent builds of Rust need. These releases do without it.
OLD_JSONSCHEMA, OLD_SAFETENSORS = "jsonschema<4.18", "safetensors==0.4.2"


def windows_path(path: Path) -> str:
    return "Z:" + str(path).replace("/", "\\")


def fixed_addresses() -> list[str]:
    """Debian's Wine cannot start a process whose heap falls where Windows keeps its shared data.

    With random addresses, that befalls one in some thousands. A container may forbid turning them off.
    """
    prefix = ["setarch", "--addr-no-randomize"]
    return prefix if subprocess.run([*prefix, "true"], capture_output=True).returncode == 0 else []


def wine(*command: str | Path) -> None:
    """Windows's Python cannot start on a Linux file as its output, so that comes through a pipe."""
    # Python's variables stay behind, since they may hold Linux's paths or forbid the caching of bytecode.
    variables = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")} | {
        "WINEPREFIX": str(HOME / "prefix"),
        "WINEDEBUG": "-all",
        # Microsoft's C runtime, which NumPy needs; and no windows that offer a debugger, .NET or a browser.
        "WINEDLLOVERRIDES": "ucrtbase=n,b;winedbg.exe,mscoree,mshtml,winemenubuilder.exe=d",
        "WINEPATH": ";".join(map(windows_path, (PYTHON, PYTHON / "Library" / "bin"))),
        "LOCPATH": str(HOME / "locales"),
        "LC_ALL": LOCALES[os.environ.get("PIRLS_CODE_PAGE", "936")],
        "PIRLS_PADDLE_ENVS": windows_path(RUNTIME_ENVS),
    }
    pipe = subprocess.PIPE
    process = subprocess.Popen(
        [*fixed_addresses(), "wine", *command],
        cwd=ROOT,
        env=variables,
        stdin=pipe,
        stdout=pipe,
        stderr=subprocess.STDOUT,
    )
    assert process.stdout
    relay = threading.Thread(target=show, args=[process.stdout.fileno()], daemon=True)
    relay.start()
    status = process.wait()
    relay.join(10)  # no longer, since whatever Wine leaves running keeps the pipe open
    if status:
        sys.exit(status)


def show(descriptor: int) -> None:
    while piece := os.read(descriptor, 4096):
        sys.stdout.buffer.write(piece)
        sys.stdout.flush()


def install_wheels(environment: Path, *requirements: str) -> None:
    """From outside, so that Wine needs no network."""
    for_windows = ("--platform=win_amd64", f"--python-version={RELEASE}", "--only-binary=:all:")
    target = f"--target={environment / 'Lib' / 'site-packages'}"
    pip_install(VENV, *for_windows, target, "--upgrade", "--no-compile", *requirements)


def setup() -> None:
    apt_install_for("wine", "wine", "wine64")
    recipe = b"".join(file.read_bytes() for file in (ROOT / "pyproject.toml", Path(__file__)))
    digest = hashlib.sha256(recipe + repr((ROOT, PADDLE_RELEASES, RUNTIMES)).encode()).hexdigest()
    stamp = HOME / "recipe.sha256"
    if stamp.exists() and stamp.read_text() == digest:
        return
    shutil.rmtree(HOME, ignore_errors=True)
    conda_install(PYTHON, "--platform=win-64", f"python={RELEASE}")
    shutil.rmtree(PYTHON / "lib", ignore_errors=True)  # pip, laid out for Linux; Wine would take it for `Lib`
    # pip judges markers by this system, so it leaves out colorama.
    install_wheels(PYTHON, ".[test]", OLD_JSONSCHEMA, "colorama", "pip", "hatchling", "editables")
    (HOME / "locales").mkdir()
    for name in LOCALES.values():  # only their UTF-8 matters, in which Wine spells file names
        (HOME / "locales" / name).symlink_to("/usr/lib/locale/C.utf8")
    python = PYTHON / "python.exe"
    wine("winecfg", "-v", "win10")
    offline = ("--isolated", "--no-index", "--no-deps", "--no-build-isolation", "--no-warn-script-location")
    wine(python, "-m", "pip", "install", "--quiet", *offline, "--editable", ".")  # which makes pirls.exe
    paddle, onnxruntime = RUNTIME_ENVS / PADDLE_RELEASES[-1], RUNTIME_ENVS / "onnxruntime"
    wine(python, "-m", "venv", "--without-pip", *map(windows_path, (paddle, onnxruntime)))
    install_wheels(paddle, f"paddlepaddle=={paddle.name}", "setuptools", "colorama")
    install_wheels(paddle, "--no-deps", OLD_SAFETENSORS)
    install_wheels(onnxruntime, *RUNTIMES["onnxruntime"][1:])
    stamp.write_text(digest)


if __name__ == "__main__":
    setup()
    if sys.argv[1:] != ["--setup"]:
        wine(PYTHON / "python.exe", "-m", "pytest", "--numprocesses=auto", *sys.argv[1:])
