import codecs
import json

import pytest


def test_a_clean_file(pirls):
    assert pirls("check", "model.pir", "model.json") == (0, "", "Checked 2 files: no problems.\n")


def test_full_format(pirls):
    status, out, err = pirls("check", "undefined.pir")
    assert (status, err) == (1, "Checked 1 file: 1 error.\n")
    assert out.splitlines() == [
        "undefined.pir:2:26: error[undefined-value]: %9 is not defined",
        '   2 |     (%0) = "pd_op.relu" (%9) {stop_gradient:[true]} : (tensor<2xf32>) -> tensor<2xf32>',
        "     |                          ^^",
    ]


def test_concise_format_from_standard_input(pirls, tmp_path):
    text = (tmp_path / "undefined.pir").read_bytes()
    expected = "<stdin>:2:26: error[undefined-value]: %9 is not defined\n"
    assert pirls("check", "-", "--output-format", "concise", input=text) == (1, expected, "")


def test_json_format(pirls):
    status, out, err = pirls("check", "model.pir", "undefined.pir", "--output-format", "json")
    assert (status, err) == (1, "")
    place = {"path": "undefined.pir", "line": 2, "column": 26, "end_line": 2, "end_column": 28}
    what = {"severity": "error", "rule": "undefined-value", "message": "%9 is not defined"}
    assert json.loads(out) == [place | what]
    assert pirls("check", "model.pir", "--output-format", "json") == (0, "[]\n", "")


def test_caret_in_a_long_line_of_json(pirls, tmp_path):
    text = (tmp_path / "model.json").read_text()
    (tmp_path / "model.json").write_text(text.replace('"I":[{"%":', '"I":[{"%":777', 1))
    status, out, _ = pirls("check", "model.json")
    _, source, carets = out.splitlines()
    assert status == 1
    assert len(source) < 120
    assert "777" in source[carets.index("^") : len(carets)]


def test_a_folder_means_its_pir_files(pirls, tmp_path):
    (tmp_path / "package.json").write_text('{"name": "not PIR"')
    status, _, err = pirls("check", ".")
    assert status == 1
    assert err.startswith("Checked 4 files")


def test_a_folder_without_pir_files_is_pointed_out(pirls, tmp_path):
    (tmp_path / "empty").mkdir()
    assert pirls("check", "empty") == (0, "", "warning: there are no PIR files in empty\n")


def test_an_unreadable_path_does_not_hide_the_others(pirls):
    status, out, err = pirls("check", "missing.pir", "undefined.pir", "--output-format", "json")
    assert status == 2
    assert [finding["rule"] for finding in json.loads(out)] == ["undefined-value"]
    assert "cannot read missing.pir" in err


@pytest.mark.parametrize(
    "content", [b"", b" \n", b"{}", b"[1, 2]", b'{"name": 1}', b"<html>", b"\xff\xfe{\0"]
)
def test_a_model_that_is_no_model_fails(pirls, tmp_path, content):
    (tmp_path / "model.json").write_bytes(content)
    status, out, _ = pirls("check", "model.json")
    assert status == 1
    assert out.startswith("model.json:1:")


def test_a_file_saved_on_windows_gives_the_same_report(pirls, tmp_path):
    expected = pirls("check", "undefined.pir")
    path = tmp_path / "undefined.pir"
    path.write_bytes(codecs.BOM_UTF8 + path.read_bytes().replace(b"\n", b"\r\n"))
    assert pirls("check", "undefined.pir") == expected


def test_a_file_cannot_steer_the_terminal(pirls, tmp_path):
    path = tmp_path / "undefined.pir"
    path.write_bytes(path.read_bytes().replace(b"{stop", b'{name:"\x1b[2J",stop'))
    _, out, _ = pirls("check", "undefined.pir")
    assert "\x1b" not in out
    assert r'"\x1b[2J"' in out
