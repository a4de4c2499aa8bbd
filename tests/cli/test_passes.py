"""`passes`, and `convert --program`, on a log that Paddle printed."""

import json

import pytest

from dev import ROOT

LOG = (ROOT / "examples" / "passes.log").read_bytes()
FUSION = "matmul_transpose_fuse_pass"


def test_json(pirls):
    status, out, _ = pirls("passes", "-", "--output-format", "json", input=LOG)
    assert status == 0
    assert json.loads(out)[:2] == [
        {"name": FUSION, "ops_before": 10, "ops_after": 9, "changed": True},
        {"name": "dead_code_elimination_pass", "ops_before": 9, "ops_after": 9, "changed": False},
    ]


def test_the_first_pass_with_errors_is_marked(pirls):
    status, out, _ = pirls("passes", "-", input=LOG.replace(b'softmax" (%3)', b'softmax" (%99)'))
    assert status == 1
    assert [line.split()[1] for line in out.splitlines() if "first errors" in line] == [FUSION]
    assert "undefined-value" in out


def test_errors_in_the_input_are_blamed_on_no_pass(pirls):
    status, out, _ = pirls("passes", "-", input=LOG.replace(b'transpose" (%1)', b'transpose" (%99)'))
    assert status == 1
    assert f"The first errors are in program 1 (before {FUSION})" in out
    assert "The first pass" not in out


@pytest.mark.parametrize("selector", ["1", FUSION])
def test_diff_shows_only_what_the_pass_touched(pirls, selector):
    status, out, _ = pirls("passes", "-", "--diff", selector, input=LOG)
    marked = "\n".join(line for line in out.splitlines() if line.startswith(("-", "+", "~")))
    assert status == 0
    assert "pd_op.transpose" in marked
    assert "pd_op.relu" not in marked


def test_an_unknown_pass_lists_the_passes(pirls):
    status, out, err = pirls("passes", "-", "--diff", "fuse", input=LOG)
    assert (status, out) == (2, "")
    assert f"   1  {FUSION} (line 2)" in err


def test_a_file_without_passes_says_so(pirls):
    status, out, err = pirls("passes", "model.json", "--output-format", "json")
    assert (status, json.loads(out)) == (0, [])
    assert "has no dumps of passes" in err
    assert pirls("passes", "-", input=b"hello")[0] == 1


def test_convert_lists_the_programs(pirls):
    status, out, err = pirls("convert", "-", input=LOG)
    assert (status, out) == (2, "")
    assert f"   2  after {FUSION} (line 21, 9 ops)" in err


def test_convert_minds_only_the_chosen_dump(pirls):
    log = LOG.replace(b'transpose" (%1)', b'transpose" (%1')
    status, out, _ = pirls("convert", "-", "--program", FUSION, input=log)
    assert status == 0
    assert len(json.loads(out)["program"]["regions"][0]["blocks"][0]["ops"]) == 9
    status, out, err = pirls("convert", "-", "--program", "1", input=log)
    assert (status, out) == (1, "")
    assert "syntax-error" in err


def test_a_mistyped_pass_gets_the_nearest_name(pirls):
    for command, option in ("passes", "--diff"), ("convert", "--program"):
        err = pirls(command, "-", option, "dead_code_elimination", input=LOG)[2]
        assert "(the nearest name is dead_code_elimination_pass)" in err
