"""The committed op catalog is what its generator makes of the real Paddle. Needs g++ and Python's headers."""

import subprocess
import sys

from dev import ROOT


def test_catalog_matches_paddle(paddle, release):
    command = [sys.executable, "tools/catalog.py", "add", release, "--check", "--python"]
    result = subprocess.run([*command, paddle(release).python], cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
