import re
import shutil

import pytest

from dev import ROOT

PAIRS = ROOT / "tests/data/pairs/3.3.1"


def declare(pirls, name):
    shutil.copy(PAIRS / name, pirls.folder)
    status, out, err = pirls("declare", name)
    assert status == 0
    (pirls.folder / "pirls.toml").write_text(out)
    return out, err


@pytest.mark.parametrize("name", ["custom_op_live.json", "custom_op_live.pir", "py_op_live.pir"])
def test_a_draft_loads_and_checks_clean(pirls, name):
    shutil.copy(PAIRS / name, pirls.folder)
    undeclared = pirls("check", name, "--output-format", "concise")
    out, err = declare(pirls, name)
    assert "[ops." in out
    assert ("assumed" in err) == (name == "custom_op_live.pir")
    declared = pirls("check", name, "--output-format", "concise")
    if name.endswith(".json"):  # declaring an op ends the reminder to load its library
        assert "known-failure" in undeclared[1]
        assert declared == (0, "", "")
    else:
        assert declared == undeclared
    assert undeclared[0] == 0
    _, again, err = pirls("declare", name)
    assert again == ""
    assert "is declared already" in err


def test_declarations_give_printed_attributes_their_json_types(pirls):
    def typed(model):
        return sorted(re.findall(r'\{"AT":\{[^N]*\},"N":"(?:limit|seed|sizes|step|weights)"\}', model))

    def converted():
        return typed(pirls("convert", "-", input=(PAIRS / "custom_op_live.pir").read_bytes())[1])

    saved = typed((PAIRS / "custom_op_live.json").read_text())
    assert len(saved) == 5
    assert converted() != saved
    declare(pirls, "custom_op_live.json")
    assert converted() == saved


def test_a_draft_suits_a_pyproject(pirls):
    project, name = pirls.folder / "pyproject.toml", "custom_op_live.json"
    project.write_text("[tool.pirls]\nignore = []")
    shutil.copy(PAIRS / name, pirls.folder)
    project.write_text(project.read_text() + pirls("declare", name)[1])
    assert "is declared already" in pirls("declare", name)[2]


def test_what_cannot_be_drafted_is_said(pirls):
    status, out, err = pirls("declare", "model.json")
    assert (status, out) == (0, "")
    assert "no custom_op" in err
    assert pirls("declare", "broken.pir")[:2] == (1, "")
    uneven = b'{\n() = "custom_op.f" () {a:true} : () ->\n() = "custom_op.f" () {} : () ->\n}\n'
    status, out, err = pirls("declare", "-", input=uneven)
    assert (status, out) == (0, "")
    assert "different attributes" in err


@pytest.mark.parametrize("command", ["check", "convert", "format", "declare"])
def test_a_bad_configuration_stops_every_command(pirls, command):
    (pirls.folder / "pirls.toml").write_text("selct = []")
    status, _, err = pirls(command, "model.pir")
    assert status == 2
    assert "pirls.toml: unknown key `selct`; did you mean `select`?" in err
