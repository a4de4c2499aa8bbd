import json
from pathlib import Path

import pytest

import pirls
from pirls.cli.main import main

EXAMPLES = Path(__file__).parents[2] / "examples"
MODEL, LOG = str(EXAMPLES / "model.json"), str(EXAMPLES / "passes.log")


def printed(capsys, *arguments):
    main([*arguments, "--output-format", "json"])
    return json.loads(capsys.readouterr().out)


def test_diff_sees_an_edit():
    program = pirls.load(MODEL)
    assert (bool(pirls.diff(MODEL, program)), str(pirls.diff(MODEL, program))) == (False, "")
    name, output = next(iter(program.outputs.items()))
    added = program.insert("tanh", [output])
    output.replace_all_uses(added.results[0], keep=[added])
    found = pirls.diff(MODEL, program)
    assert (bool(found), found.removed, found.added) == (True, [], [added])
    assert '"pd_op.tanh"' in str(found) and program.outputs[name].op == added


def test_info_is_the_commands_json(capsys):
    program = pirls.load(MODEL)
    assert pirls.info(MODEL) == pirls.info(program) == printed(capsys, "info", MODEL)
    program.insert("tanh", [*program.outputs.values()][:1])
    assert pirls.info(program)["ops"] == pirls.info(MODEL)["ops"] + 1


def test_passes_are_the_commands(capsys):
    def count(program):
        return program and len([*program.walk()])

    rows = [[run.name, count(run.before), count(run.after), run.changed] for run in pirls.passes(LOG)]
    assert rows == [[*row.values()] for row in printed(capsys, "passes", LOG)]
    assert all(bool(pirls.diff(run.before, run.after)) == run.changed for run in pirls.passes(LOG))


def test_a_logs_programs_keep_their_lines_and_are_edited_apart():
    lines = Path(LOG).read_text("utf-8").split("\n")
    first, *_, last = pirls.programs(LOG)
    assert all(f'"{op.name}"' in lines[op.line - 1] for op in last.walk())
    before = pirls.dumps(first, to="text", style="paddle")
    source = next(iter(last.inputs.values()))
    source.op.set_attribute("dtype", "bool")
    errors = [finding for finding in pirls.check(last) if finding.severity == "error"]
    assert errors and all(lines[error.line - 1][error.column :].startswith("pd_op.") for error in errors)
    assert pirls.dumps(first, to="text", style="paddle") == before


@pytest.mark.parametrize("function", [pirls.passes, pirls.programs, pirls.info])
def test_a_file_without_programs_is_an_error(function, tmp_path):
    (tmp_path / "train.log").write_text("epoch 1\n")
    with pytest.raises(pirls.Error, match="holds no PIR program"):
        function(tmp_path / "train.log")
