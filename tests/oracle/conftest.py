"""Real Paddle releases, each in its own environment and driven as a subprocess."""

import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

from dev import PADDLE_ENVS, PADDLE_RELEASES, executable
from tests.cli.conftest import Command
from tests.oracle.runtimes import python_of

SCRIPTS = Path(__file__).parent / "in_paddle"


@dataclass(frozen=True)
class Paddle:
    python: Path

    def attempt(self, script, *args, cwd=None):
        """Run a script of `in_paddle/`, or one given by its full path, and return the finished process."""
        command = [self.python, SCRIPTS / script, *map(str, args)]
        return subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")

    def run(self, script, *args, cwd=None):
        """Run a script that must succeed, and return what it printed."""
        result = self.attempt(script, *args, cwd=cwd)
        if result.returncode:
            pytest.fail(f"{script} exited with {result.returncode}:\n{result.stderr}", pytrace=False)
        return result.stdout


@pytest.fixture
def pirls(tmp_path):
    """Runs a command with the Pythons of `on`, and sees that it leaves no temporary file."""
    scratch = tmp_path / "scratch"
    scratch.mkdir()

    def run(*args, on=("paddle",)):
        pythons = [f"--python={python_of(each)}" for each in on]
        result = Command(tmp_path)(*args, *pythons, env={"TMPDIR": str(scratch)})
        assert not [*scratch.iterdir()]
        return result

    return run


@pytest.fixture(scope="session")
def paddle():
    """`paddle("3.3.1")` is that release. A missing one fails the test: these tests never skip."""

    def find(release):
        python = executable(PADDLE_ENVS / release, "python")
        if not python.exists():
            pytest.fail(f"{python} is missing: run `python dev.py setup-paddle`.", pytrace=False)
        return Paddle(python)

    return find


@pytest.fixture(
    scope="session",
    # One worker takes all of a release's tests, so that what they share is made once.
    params=[pytest.param(release, marks=pytest.mark.xdist_group(release)) for release in PADDLE_RELEASES],
)
def release(request):
    """Each tested release in turn."""
    return request.param
