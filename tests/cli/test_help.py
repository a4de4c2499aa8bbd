"""The help lists every command under a job, and its examples are commands that pirls takes."""

import re
import shlex

import pytest

from dev import ROOT
from pirls.cli.parser import _JOBS, _parser

COMMANDS = [name for commands in _JOBS.values() for name in commands]


def help_of(capsys, *command):
    with pytest.raises(SystemExit, match="0"):
        _parser().parse_args([*command, "--help"])
    return capsys.readouterr().out


def test_each_command_is_listed_once_under_a_job(capsys):
    modules = (ROOT / "pirls/cli/commands").glob("[a-z]*.py")
    text = help_of(capsys)
    assert sorted(re.findall(r"^  (\w+) ", text, re.MULTILINE)) == sorted(path.stem for path in modules)
    assert "\nask a real runtime:\n  run " in text


@pytest.mark.parametrize("command", COMMANDS)
def test_the_examples_parse(capsys, monkeypatch, command):
    monkeypatch.setenv("COLUMNS", "40")  # which must not wrap them
    examples = help_of(capsys, command).partition("\nexamples:\n")[2].splitlines()
    assert examples
    for example in examples:
        program, *arguments = shlex.split(re.sub(r" 2?>>? \S+$", "", example))
        assert program == "pirls"
        assert not {"'", "$"} & {*example}  # which cmd.exe and other shells read differently
        assert _parser().parse_args(arguments).run.__module__ == f"pirls.cli.commands.{command}"


@pytest.mark.parametrize("command", COMMANDS)
def test_the_reference_has_every_option(capsys, monkeypatch, command):
    monkeypatch.setenv("COLUMNS", "1000")
    options = set(re.findall(r"(?<=[\[ ])--?[a-z][a-z-]*", help_of(capsys, command).partition("\n\n")[0]))
    page = (ROOT / "docs/reference/cli.md").read_text(encoding="utf-8")
    sections = {section.partition("\n")[0]: section for section in page.split("\n## ")}
    shared = sections["Running a model"] if "--python" in options else ""
    described = set(re.findall(r"--?[a-z][a-z-]*", sections[f"pirls {command}"] + shared))
    assert options - described == {"-h"}
