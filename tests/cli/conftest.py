"""Runs the installed `pirls` command, in a folder that holds the example."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from dev import ROOT, executable


class Command:
    def __init__(self, folder):
        self.folder = folder

    def start(self, *args, env=None, **streams):
        inherited = {name: value for name, value in os.environ.items() if name != "NO_COLOR"}
        streams = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE) | streams
        command = [executable(Path(sys.prefix), "pirls"), *args]
        return subprocess.Popen(command, cwd=self.folder, env=inherited | (env or {}), **streams)

    def __call__(self, *args, input=b"", **options):
        """(exit status, standard output, standard error), with line ends untouched."""
        process = self.start(*args, **options)
        out, err = process.communicate(input)
        assert b"Traceback" not in err, err.decode()
        return process.returncode, (out or b"").decode(), err.decode()


@pytest.fixture
def pirls(tmp_path):
    for name in ("model.pir", "model.json"):
        shutil.copy(ROOT / "examples" / name, tmp_path)
    (tmp_path / "undefined.pir").write_bytes(
        b'{\n    (%0) = "pd_op.relu" (%9) {stop_gradient:[true]} : (tensor<2xf32>) -> tensor<2xf32>\n}\n'
    )
    (tmp_path / "broken.pir").write_bytes(b'{\n    (%0) = "pd_op.relu" (%9 {} : () -> tensor<2xf32>\n}\n')
    return Command(tmp_path)
