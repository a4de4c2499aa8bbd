"""Logs in other encodings, and what people have in place of a program."""

import codecs
import html
import json
import re
import shutil
from pathlib import Path

import pytest

import pirls as api
from dev import ROOT
from pirls.cli.main import main
from pirls.dialects.compat.failures import explained_failure

CASES = ROOT / "tests/data/cases"
TEXT, JSON, LOG = (
    (ROOT / "examples" / name).read_text() for name in ("model.pir", "model.json", "passes.log")
)
DATA = '(%0) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[2]} : () -> tensor<2xf32>'
RELU = '(%1) = "pd_op.relu" (%0) {stop_gradient:[true]} : (tensor<2xf32>) -> tensor<2xf32>'
ENCODINGS = {
    "utf-16": lambda text: text.encode("utf-16"),
    "utf-16 without a mark": lambda text: text.encode("utf-16-le"),
    "gbk": lambda text: "信息: 找不到文件\r\n".encode("gbk") + text.encode() + b"caf\xe9\n",
}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    return lambda *words: (main(list(map(str, words))), *capsys.readouterr())


def errors(path, content):
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(found.line, found.rule) for found in api.check(path) if found.severity == "error"]


@pytest.mark.parametrize("encoding", ENCODINGS)
def test_a_log_reads_as_the_clean_one(run, encoding):
    Path("a.log").write_text(LOG)
    clean = run("passes", "a.log"), run("check", "a.log")[0]
    Path("a.log").write_bytes(ENCODINGS[encoding](LOG))
    assert (run("passes", "a.log"), run("check", "a.log")[0]) == clean


def test_the_recorded_logs_are_read(run):
    wide, mixed = (run("passes", CASES / name) for name in ("u16.log", "gbk.log"))
    assert wide[0] == 0
    assert wide[1] == mixed[1] != ""


@pytest.mark.parametrize("encoding", ENCODINGS)
@pytest.mark.parametrize(
    ("command", "fault"), [("format", (" = ", "  = ")), ("check --fix", ("pd_op.matmul", "pd_op.matmull"))]
)
def test_rewriting_keeps_the_other_bytes(run, pirls, encoding, command, fault):
    encode = ENCODINGS[encoding]
    Path("a.pir").write_bytes(faulty := encode(TEXT.replace(*fault)))
    assert run(*command.split(), "a.pir")[0] == 0
    assert Path("a.pir").read_bytes() == encode(TEXT) != faulty
    assert pirls.start(*command.split(), "-").communicate(faulty)[0] == encode(TEXT)


def test_what_cannot_be_written_back_as_it_was_stays(run):
    Path("a.pir").write_bytes(saved := codecs.BOM_UTF16_BE + TEXT.replace("    ", "\t").encode("utf-16-be"))
    status, _, err = run("format", "a.pir")
    assert (status, "save it as UTF-8" in err, Path("a.pir").read_bytes()) == (2, True, saved)


def test_a_stray_byte_in_a_program_is_an_error(run, tmp_path):
    saved = f"{{\n{DATA}\n}}".replace('"x"', '"输入"').encode("gbk")
    assert errors(tmp_path / "a.log", saved) == [(2, "invalid-encoding")]
    assert {run(command, "a.log")[0] for command in ("convert", "format", "info")} == {1}


def test_json_must_be_utf8_as_paddle_demands(tmp_path):
    assert errors(tmp_path / "model", JSON.encode("utf-16")) == [(1, "invalid-encoding")]


@pytest.mark.parametrize(
    ("lines", "line"),
    [
        ([DATA, RELU.replace("[true]", "[true")], 2),
        ([DATA, RELU[1:]], 2),
        ([DATA[1:], RELU], 1),
        ([DATA, "oops", RELU], 2),
    ],
)
def test_a_syntax_error_needs_no_braces_in_a_pir_file(run, tmp_path, lines, line):
    assert errors(tmp_path / "a.pir", "\n".join(lines)) == [(line, "syntax-error")]
    assert run("format", "a.pir")[0] == 1
    assert errors(tmp_path / "paste.txt", "\n".join(lines)) == []


def test_an_excerpt_in_a_pir_file_may_be_shortened_and_titled(tmp_path):
    lines = ["The first ops:", DATA, "...", RELU.replace("stop_gradient:[true]", "...")]
    assert errors(tmp_path / "a.pir", "\n".join(lines)) == []


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("html_escaped.pir", "HTML escapes"),
        ("notebook.ipynb", "Jupyter notebook"),
        ("plain_reply.json", '"Access to this file is restricted"'),
        ("paddle_message.txt", "3.1 or later was loaded on 3.0"),
        ("no_program", "inference.json is missing"),
    ],
)
def test_one_message_names_the_cause(run, name, cause):
    [finding] = api.check(CASES / name)
    assert (finding.severity, cause in finding.message) == ("error", True)
    for command in ("info", "convert"):
        status, _, err = run(command, CASES / name)
        assert (status, cause in err) == (1, True)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (html.escape(TEXT, quote=False), "HTML escapes"),
        (html.escape(html.escape(TEXT)), "HTML escapes"),
        (html.escape(JSON), "HTML escapes"),
        (json.dumps({"nbformat": 4, "metadata": {}, "cells": []}), "Jupyter notebook"),
        ("Traceback:\nRuntimeError: (NotFound) Something new.", "does not know its cause"),
        ("\n".join(json.dumps({"log": line}) for line in TEXT.splitlines(True)), "inside JSON strings"),
    ],
    ids=range(6),
)
def test_their_relatives_are_named_too(text, cause):
    with pytest.raises(api.Error, match=cause):
        api.loads(text)


def test_escapes_beside_a_real_program_are_no_fault(tmp_path):
    assert errors(tmp_path / "a.log", f"body: {html.escape(RELU)}\n{TEXT}") == []


def test_the_manuals_messages_are_explained():
    page = (ROOT / "docs/guides/loading.md").read_text(encoding="utf-8")
    quoted = re.findall(r"^\| `((?:Type of|Unknown|Cannot read|Not allowed|op \[)[^`]*)`", page, re.MULTILINE)
    assert len(quoted) > 8
    assert [each for each in quoted if not explained_failure(each.replace("…", "x"))] == []


def test_weights_without_a_program_are_found_among_other_models(run):
    for folder, program in (("lost", None), ("renamed", "net.json"), ("old", "__model__")):
        Path(folder).mkdir()
        shutil.copy(CASES / "no_program/inference.pdiparams", f"{folder}/model.pdiparams")
        if program:
            Path(folder, program).write_text(JSON)
    [finding] = api.check(".")
    assert (Path(finding.path).parts[0], finding.message.split(":")[0]) == ("lost", "model.json is missing")
    assert run("format", ".")[0] == 0
    Path("pirls.toml").write_text('exclude = ["*.json"]')
    assert api.check(".") == []
