"""Whatever a file's strings hold, no command passes on what would steer a terminal."""

import json
import re

import pytest

from dev import ROOT
from pirls.cli.main import main
from pirls.cli.reports import FORMATS

STEERING = "\x1b]0;title\x07\x9b2J\u202e"
COMMANDS = [
    *(["check", "--output-format", name] for name in FORMATS),
    ["convert", "--to", "text"],
    ["convert", "--to", "text", "--style", "paddle"],
    ["convert", "--to", "json"],
    ["declare"],
    ["diff", str(ROOT / "examples/model.json")],
    ["format", "--check"],
    ["graph"],
    ["info"],
    ["passes"],
]


def samples():
    model = (ROOT / "examples/model.json").read_text()
    text = (ROOT / "examples/model.pir").read_text()
    escaped = json.dumps(STEERING)[1:-1]
    yield "json values", model.replace('"x"', f'"x{escaped}"')
    yield "json ops", model.replace("1.relu", f"custom_op.{escaped}").replace('"axis"', f'"{escaped}"')
    yield "text values", text.replace('"x"', f'"x{STEERING}"')
    yield "text ops", text.replace("pd_op.relu", f"custom_op.{STEERING}")
    yield "text syntax", text.replace("axis:", f"{STEERING}:")
    log = (ROOT / "examples/passes.log").read_text()
    yield "log", re.sub(r"\w+_pass", lambda name: name[0] + STEERING, log)


@pytest.mark.parametrize("content", [pytest.param(content, id=name) for name, content in samples()])
def test_a_terminal_gets_no_control_characters(tmp_path, capsys, monkeypatch, content):
    path = tmp_path / "model\u202e.pir"
    path.write_bytes(content.encode())
    monkeypatch.setenv("NO_COLOR", "1")
    monkeypatch.setattr("sys.stdout.isatty", lambda: True)
    leaks = []
    for command in COMMANDS:
        main([*command, str(path)])
        if not "".join(capsys.readouterr()).replace("\n", "").isprintable():
            leaks.append(command)
    assert leaks == []
