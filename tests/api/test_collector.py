"""The garbage collector belongs to whoever owns the process. Each test has a process of its own."""

import subprocess
import sys

import pytest

_PRELUDE = """
import gc, sys
import pirls
from pirls.base import collector
from pirls.cli.main import main

collector._MOST_UNSCANNED = 0  # as if every model were large
path = sys.argv[-1]
gc.collect()
gc.set_threshold(1 << 30)
forced = []
gc.callbacks.append(lambda phase, details: forced.append(details))
young = []

def state():
    is_young = any(each is young for each in gc.get_objects(0))
    return gc.isenabled(), gc.get_threshold(), gc.get_freeze_count() > 0, is_young, len(forced)
"""


@pytest.fixture
def is_state_kept(tmp_path):
    path = tmp_path / "model.pir"
    path.write_text('{\n(%0) = "builtin.parameter" () {parameter_name:"w"} : () -> tensor<f32>\n}\n')

    def run(call, setup=""):
        script = f"{_PRELUDE}\n{setup}\nbefore = state()\n{call}\n{call}\nprint(state() == before)"
        command = [sys.executable, "-c", script, "check", str(path)]
        answer = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()[-1]
        return {"True": True, "False": False}[answer]

    return run


@pytest.mark.parametrize("setup", ["", "gc.disable()", "gc.freeze()"])
def test_the_library_leaves_the_collector_as_it_was(is_state_kept, setup):
    assert is_state_kept("pirls.load(path); pirls.check(path); main(['check', path])", setup)


def test_the_command_line_claims_the_collector(is_state_kept):
    assert not is_state_kept("main()")
