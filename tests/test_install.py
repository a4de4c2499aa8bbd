"""pirls works outside the checkout, installed the ways users install it."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from dev import ROOT, executable


def run(*command, cwd, status=0):
    env = {name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "GIT_"))}
    result = subprocess.run(command, cwd=cwd, env=env, capture_output=True, encoding="utf-8")
    assert result.returncode == status, result.stdout + result.stderr
    return result.stderr if status else result.stdout


def wheel(folder):
    # `build` makes the wheel from the source distribution, so that is tested too.
    run(sys.executable, "-m", "build", "--outdir", folder, ROOT, cwd=folder)
    [path] = folder.glob("*.whl")
    return path


def git_url(folder):
    """A repository of the work tree as it is now: the checkout's own HEAD lacks uncommitted changes."""
    for name in run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT).split(
        "\0"
    ):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    run(*git, "init", cwd=folder)
    run(*git, "add", ".", cwd=folder)
    run(*git, "commit", "--message=Snapshot", cwd=folder)
    return f"git+{folder.as_uri()}"


def files_in(package):
    paths = (path for path in package.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {path.relative_to(package) for path in paths}


@pytest.mark.parametrize("source", [wheel, git_url])
def test_installed_pirls_has_all_its_files(source, tmp_path, tmp_path_factory):
    environment = tmp_path / "venv"
    python = executable(environment, "python")
    run(sys.executable, "-m", "venv", environment, cwd=tmp_path)
    run(python, "-m", "pip", "install", source(tmp_path_factory.mktemp("source")), cwd=tmp_path)
    shutil.copy(ROOT / "examples/model.pir", tmp_path)
    pirls = executable(environment, "pirls")

    run(pirls, "convert", "model.pir", "-o", "model.json", cwd=tmp_path)

    # Reading text takes the grammar, and typing its attributes as Paddle does takes the catalog.
    converted, saved = (json.loads((at / "model.json").read_bytes()) for at in (tmp_path, ROOT / "examples"))
    for root in (converted, saved):
        [loop] = [op for op in root["program"]["regions"][0]["blocks"][0]["ops"] if op["#"] == "1.while"]
        del loop["OA"]  # Paddle prints no attributes on a loop.
    assert converted == saved
    package = run(python, "-c", "import pirls; print(pirls.__path__[0])", cwd=tmp_path).strip()
    assert environment.resolve() in (tmp_path / package).resolve().parents
    assert files_in(tmp_path / package) >= files_in(ROOT / "pirls")

    # A pattern has a grammar of its own.
    classifier = ROOT / "examples/classifier"
    assert "= relu(" in run(pirls, "find", "relu(_)", classifier / "inference.json", cwd=tmp_path)
    # Only the script that another Python runs can tell that Paddle is missing there.
    complaint = run(pirls, "run", classifier, "--python", python, cwd=tmp_path, status=2)
    assert "No module named 'paddle'" in complaint
