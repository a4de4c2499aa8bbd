"""`pirls diff`, and the manual's recipe for `git diff`."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from dev import ROOT


def edit(pirls, name, old, new, source="model.pir"):
    text = (pirls.folder / source).read_text(encoding="utf-8")
    assert old in text
    (pirls.folder / name).write_text(text.replace(old, new), encoding="utf-8")


def test_a_print_equals_its_json_and_its_renumbered_self(pirls):
    edit(pirls, "renumbered.pir", "%1", "%91")
    assert pirls("diff", "model.pir", "model.json") == (0, "", "")
    assert pirls("diff", "model.pir", "-", input=(pirls.folder / "renumbered.pir").read_bytes()) == (
        0,
        "",
        "",
    )


def test_the_attribute_that_changed_is_marked(pirls):
    edit(pirls, "new.pir", "bias:0.25", "bias:0.5")
    status, out, _ = pirls("diff", "model.json", "new.pir")
    lines = out.splitlines()
    assert status == 1 and lines[2].startswith('~ (%24) = "pd_op.scale" (%16, %23) {bias:0.5,')
    assert lines[:2] == ["--- model.json", "+++ new.pir"]
    assert lines[3:] == ["      bias: 0.25 -> 0.5", "0 ops removed, 0 added, 1 changed"]


def test_digits_that_paddle_would_not_print_are_shown(pirls):
    edit(pirls, "new.json", '"D":0.25', '"D":0.2500000298023224', "model.json")
    assert "      bias: 0.25 -> 0.25000003\n" in pirls("diff", "model.json", "new.json")[1]


def test_a_replaced_op_keeps_its_number(pirls):
    edit(pirls, "new.pir", '"pd_op.scale" (%16', '"pd_op.pow" (%16')
    lines = pirls("diff", "model.pir", "new.pir")[1].splitlines()
    heads = [line.split(" (%16")[0] for line in lines[2:-1]]
    assert heads == ['- (%24) = "pd_op.scale"', '+ (%24) = "pd_op.pow"']


def test_text_from_a_file_cannot_steer_the_terminal(pirls):
    edit(pirls, "new.json", "fetch_name_0", "\\u001b[2J", "model.json")
    status, out, _ = pirls("diff", "model.pir", "new.json")
    assert status == 1 and "[2J" in out and "\x1b" not in out


def test_an_input_that_cannot_be_read_is_not_a_difference(pirls):
    for name, cause in (("broken.pir", "broken.pir:2:"), ("missing.pir", "cannot read missing.pir")):
        status, out, err = pirls("diff", "model.pir", name)
        assert (status, out) == (2, "") and cause in err


def test_one_of_several_programs_has_to_be_chosen(pirls):
    text = (pirls.folder / "model.pir").read_text(encoding="utf-8")
    (pirls.folder / "two.log").write_text(text + text.replace("bias:0.25", "bias:1"), encoding="utf-8")
    status, _, err = pirls("diff", "model.json", "two.log")
    assert status == 2 and "holds 2 programs" in err and "\n   2  " in err
    assert pirls("diff", "model.json", "two.log", "--program", "1")[0] == 0
    assert "bias: 1 -> 0.25" in pirls("diff", "two.log", "two.log", "--program", "2", "--program", "1")[1]


@pytest.mark.skipif(not shutil.which("sh"), reason="needs git and its shell, which Wine lacks")
def test_the_manuals_textconv_shows_models_as_text_and_other_json_as_it_is(pirls):
    manual = (ROOT / "docs/reference/cli.md").read_text(encoding="utf-8")
    recipe = re.search(r"### Models in git diff.*?```sh\n(.*?)```", manual, re.DOTALL)[1]
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env["PATH"] = os.path.dirname(sys.executable) + os.pathsep + env["PATH"]

    def shell(script):
        return subprocess.check_output(["sh", "-ec", script], cwd=pirls.folder, env=env, encoding="utf-8")

    shell(f"git init -q\necho '{{\"a\": 1}}' > other.json\ngit add .\n{recipe}")
    edit(pirls, "model.json", "fetch_name_0", "y", "model.json")
    edit(pirls, "other.json", "1", "2", "other.json")
    out = shell("git diff --no-color")
    assert '\n+    (%25) = "pd_op.fetch" (%24) {col:0,name:"y",' in out and '\n+{"a": 2}' in out


CASES = ROOT / "tests" / "data" / "cases"


@pytest.mark.parametrize(
    ("before", "after", "reason"),
    [
        ("diff_base", "diff_swapin", "position among the inputs: 1 -> 2"),
        ("diff_base", "diff_swapout", "position among the outputs: 1 -> 2"),
        ("diff_comb_a", "diff_comb_b", "in-place writes to %6 before this op: 0 -> 1"),
        ("sym_a", "sym_b", "symbolic shapes: (shape[S0, S1], data[NULL]) -> (shape[S2, S3], data[NULL])"),
    ],
)
def test_what_dataflow_alone_would_miss(pirls, before, after, reason):
    paths = [str(CASES / f"{name}.pir") for name in (before, after)]
    status, out, _ = pirls("diff", *paths)
    assert status == 1 and reason in out
    assert pirls("diff", *reversed(paths))[0] == 1


@pytest.mark.parametrize(
    ("old", "new", "status"),
    [("S0, S1", "S1, S7", 0), ("\t", "\n", 0), ("\t", " // ", 0), ("S0, S1", "S0, S0", 1), ("S1", "4", 1)],
)
def test_symbols_may_be_renamed_alike(pirls, old, new, status):
    edit(pirls, "new.pir", old, new, CASES / "sym_a.pir")
    assert pirls("diff", str(CASES / "sym_a.pir"), "new.pir")[0] == status
