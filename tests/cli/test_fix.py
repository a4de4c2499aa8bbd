import codecs
import json
import os
from pathlib import Path

import pytest

GOOD = b"""{
    (%0) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[2]} : () -> tensor<2xf32>
    (%1) = "pd_op.relu" (%0) {} : (tensor<2xf32>) -> tensor<2xf32> // kept
}
"""
STALE = GOOD.replace(b"-> tensor<2xf32> //", b"-> tensor<3xf32> //")
UNFIXABLE = b'    (%2) = "pd_op.relu" (%9) {} : (tensor<2xf32>) -> tensor<2xf32>\n}\n'


@pytest.fixture
def stale(tmp_path):
    path = tmp_path / "stale.pir"
    path.write_bytes(STALE)
    return path


def on_windows(content):
    return codecs.BOM_UTF8 + content.replace(b"\n", b"\r\n")


def test_the_summary_offers_a_fix_and_nothing_is_written(pirls, stale):
    status, _, err = pirls("check", "stale.pir", "undefined.pir")
    assert (status, err) == (1, "Checked 2 files: 2 errors. --fix can mend 1.\n")
    assert stale.read_bytes() == STALE


@pytest.mark.parametrize("saved", [bytes, on_windows])
def test_fix_keeps_all_else(pirls, stale, saved):
    stale.write_bytes(saved(STALE))
    assert pirls("check", "--fix", "stale.pir") == (0, "", "Checked 1 file: fixed 1 problem, none left.\n")
    assert stale.read_bytes() == saved(GOOD)


def test_static_shapes_are_not_counted_as_problems(pirls, tmp_path):
    case = Path(__file__).parents[1] / "data" / "cases" / "computed_shape.pir"
    (tmp_path / "computed.pir").write_bytes(case.read_bytes())
    summary = "Checked 1 file: no problems."
    static = " Made computed shapes static in 1 file."
    assert pirls("check", "--fix", "computed.pir") == (0, "", f"{summary}{static}\n")
    assert pirls("check", "--fix", "computed.pir") == (0, "", f"{summary}\n")


def test_what_remains_is_reported(pirls, stale):
    stale.write_bytes(STALE[:-2] + UNFIXABLE)
    status, out, err = pirls("check", "--fix", "stale.pir", "--output-format", "json")
    assert (status, err) == (1, "Checked 1 file: fixed 1 problem, 1 error left.\n")
    assert [finding["rule"] for finding in json.loads(out)] == ["undefined-value"]


def test_a_file_with_nothing_to_fix_is_not_touched(pirls, tmp_path):
    for path in tmp_path.iterdir():
        os.utime(path, (1, 1))
    assert pirls("check", "--fix", ".")[0] == 1
    assert {path.stat().st_mtime for path in tmp_path.iterdir()} == {1}


@pytest.mark.parametrize("content", [STALE, GOOD])
def test_standard_input_comes_back_on_standard_output(pirls, content):
    given = on_windows(content[:-2] + UNFIXABLE)
    status, out, err = pirls("check", "--fix", "-", "--output-format", "json", input=given)
    assert (status, out.encode()) == (1, on_windows(GOOD[:-2] + UNFIXABLE))
    assert [finding["rule"] for finding in json.loads(err)] == ["undefined-value"]


def test_a_file_that_cannot_be_written_keeps_its_findings(stale, monkeypatch, capsys):
    from pirls.cli.main import main

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full_disk)
    assert main(["check", "--fix", str(stale)]) == 2
    out, err = capsys.readouterr()
    assert "result-type-mismatch" in out
    assert "No space left" in err and "fixed" not in err.splitlines()[-1]
    assert stale.read_bytes() == STALE


def test_a_bad_configuration_is_reported_once_before_any_fix(pirls, stale, tmp_path):
    (tmp_path / "z").mkdir()
    (tmp_path / "z/pirls.toml").write_text("ignor = []")
    status, _, err = pirls("check", "--fix", "stale.pir", "z/a.pir", "z/b.pir")
    assert (status, len(err.splitlines()), stale.read_bytes()) == (2, 1, STALE)


def test_the_summary_lists_each_rename(pirls, stale):
    stale.write_bytes(GOOD.replace(b"relu", b"rleu").replace(b"place:", b"palce:"))
    assert pirls("check", "--fix", "stale.pir")[2].splitlines() == [
        "stale.pir:2: renamed `palce` to `place`",
        "stale.pir:3: renamed `pd_op.rleu` to `pd_op.relu`",
        "Checked 1 file: fixed 2 problems, none left.",
    ]
