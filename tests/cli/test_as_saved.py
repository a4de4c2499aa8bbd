"""A file as people save it gives what a clean one gives, in every command."""

import json
import re

import pytest

from dev import ROOT
from pirls.cli.main import main

TEXT, JSON, LOG = (
    (ROOT / "examples" / name).read_text() for name in ("model.pir", "model.json", "passes.log")
)
ONE_PROGRAM = [
    ["check"],
    ["convert", "--to", "json"],
    ["convert", "--to", "text"],
    ["declare"],
    ["diff", str(ROOT / "examples/model.json")],
    ["graph"],
    ["info", "--output-format", "json"],
]
QUOTED_PLACE = re.compile(r":\d+:\d+|^ *\d* \|.*", re.MULTILINE)
WAYS = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "mark": lambda text: "\ufeff" + text,
    "tabs": lambda text: text.replace("    ", "\t"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n\n"),
    "trimmed": lambda text: "\n".join(line.strip() for line in text.splitlines()),
    "trailing spaces": lambda text: text.replace("\n", "  \n"),
}
TEXT_WAYS = WAYS | {"title": lambda text: "模型 after export:\n\n" + text}
JSON_WAYS = WAYS | {
    "one line": lambda text: json.dumps(json.loads(text)),
    "sorted keys": lambda text: json.dumps(json.loads(text), sort_keys=True, separators=(",", ":")),
    "reversed keys": lambda text: json.dumps(
        json.loads(text, object_pairs_hook=lambda pairs: dict(pairs[::-1]))
    ),
}


@pytest.fixture
def results(tmp_path, capsys):
    def run(commands, data):
        path = tmp_path / "我的 model"
        path.write_bytes(data)
        ends = [(main([*command, str(path)]), *capsys.readouterr()) for command in commands]
        return [(status, out, QUOTED_PLACE.sub("", err)) for status, out, err in ends]

    return run


@pytest.mark.parametrize("way", TEXT_WAYS)
def test_text(results, way):
    clean = results(ONE_PROGRAM, TEXT.encode())
    assert {status for status, _, _ in clean} == {0}
    assert results(ONE_PROGRAM, TEXT_WAYS[way](TEXT).encode()) == clean


@pytest.mark.parametrize("way", JSON_WAYS)
def test_json(results, way):
    saved = JSON_WAYS[way](json.dumps(json.loads(JSON), indent=4))
    assert results(ONE_PROGRAM, saved.encode()) == results(ONE_PROGRAM, JSON.encode())


@pytest.mark.parametrize("way", TEXT_WAYS)
def test_log(results, way):
    commands = [["passes"], ["convert", "--program", "2", "--style", "paddle", "--to", "text"]]
    clean = results(commands, LOG.encode())
    assert {status for status, _, _ in clean} == {0}
    assert results(commands, TEXT_WAYS[way](LOG).encode()) == clean


@pytest.mark.parametrize("encoding", ["utf-16", "gbk"])
def test_json_in_another_encoding_is_told_to_save_as_utf8(results, encoding):
    commands = [*ONE_PROGRAM, ["check", "--fix"], ["format"], ["passes"]]
    for status, out, err in results(commands, JSON.replace('"x"', '"输入"').encode(encoding)):
        assert status
        assert re.search("save (it|the file) as UTF-8", out + err)


def test_format_keeps_line_ends_and_the_mark(results, tmp_path):
    saved = "\ufeff" + TEXT.replace("\n", "\r\n")
    results([["format"]], saved.replace("    ", "\t").encode())
    assert (tmp_path / "我的 model").read_bytes() == saved.encode()


@pytest.mark.parametrize("command", ["check", "info", "graph"])
def test_output_is_utf8_in_an_ascii_locale(pirls, tmp_path, command):
    content = TEXT.replace('name:"x"', 'name:"输入"').replace("pd_op.relu", "pd_op.激活")
    (tmp_path / "我的 model.pir").write_bytes(content.encode())
    ascii_only = {"LC_ALL": "C", "PYTHONIOENCODING": "ascii"}
    usual = pirls(command, "我的 model.pir")
    assert not usual[1].isascii()
    assert pirls(command, "我的 model.pir", env=ascii_only) == usual
