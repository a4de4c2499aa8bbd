import codecs
import os
from pathlib import Path

import pytest

from dev import ROOT
from pirls import Error
from pirls.documents.decoding import decode
from pirls.documents.files import write_text
from pirls.models.discovery import discover

posix = pytest.mark.skipif(os.name != "posix", reason="needs modes, links and resource limits")


def test_a_byte_order_mark_goes_and_line_ends_stay():
    assert decode(codecs.BOM_UTF8 + "模\r\n型\n".encode(), "a.pir") == "模\r\n型\n"


@pytest.mark.parametrize(
    ("name", "data", "place", "cause"),
    [
        ("a.json", "{\n模 ".encode() + b"\xe9", (2, 3), "byte 0xE9 is not valid UTF-8"),
        ("a.json", codecs.BOM_UTF8 + b"ab\xe9", (1, 3), "byte 0xE9 is not valid UTF-8"),
        ("a.json", "{}".encode("utf-16"), (1, 1), "encoded as UTF-16"),
        ("a.json", "{}".encode("utf-32"), (1, 1), "encoded as UTF-32"),
        ("a.json", "{}".encode("utf-16-le"), (1, 1), "binary or UTF-16"),
        ("a.json", "{}".encode("utf-16-be"), (1, 1), "binary or UTF-16"),
        ("a.log", "{}".encode("utf-16")[:-1], (1, 1), "encoded as UTF-16"),
        ("a.log", b"first run\n" + "{}".encode("utf-16"), (1, 1), "binary or UTF-16"),
        ("a.pir", bytes(64), (1, 1), "only zero bytes"),
    ],
)
def test_what_is_not_utf8_is_named(name, data, place, cause):
    with pytest.raises(Error, match=cause) as raised:
        decode(data, name)
    [finding] = raised.value.findings
    assert (finding.path, finding.line, finding.column) == (name, *place)


@posix
def test_writing_keeps_the_mode_and_the_link(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.write_text("old")
    real.chmod(0o640)
    link.symlink_to("real")
    write_text(str(link), "新\n")
    assert link.is_symlink()
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == ("新\n".encode(), 0o640)


def test_a_new_file_has_the_usual_mode(tmp_path):
    write_text(str(tmp_path / "new"), "")
    (tmp_path / "usual").touch()
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "usual").stat().st_mode


@posix
def test_a_write_that_fails_halfway_leaves_the_old_file(tmp_path):
    import resource

    path = tmp_path / "model.json"
    path.write_text("old")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(Error, match="cannot write"):
            write_text(str(path), "x" * 2000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


def test_a_folder_is_not_written_over(tmp_path):
    for path in (str(tmp_path), f"{tmp_path}/new/"):
        with pytest.raises(Error, match="cannot write"):
            write_text(path, "text")
    assert list(tmp_path.iterdir()) == []


def test_discovery(tmp_path):
    model = (ROOT / "examples/model.json").read_bytes()
    taken = {
        "a.pir": b"",
        "cut.json": model[:200],
        "marked.json": codecs.BOM_UTF8 + model,
        "wide.json": model.decode().encode("utf-16"),
        "deep/er/MODEL.JSON": model,
    }
    skipped = {
        "package.json": b'{"name": "pir"}',
        "binary.json": b"\xff\x00\xfe",
        "notes.txt": model,
        "._a.pir": b"",
        ".venv/a.pir": b"",
        "deep/node_modules/a.pir": b"",
    }
    for name, content in (taken | skipped).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content)
    assert [Path(path) for path in discover(str(tmp_path))] == [tmp_path / name for name in taken]
    assert discover(str(tmp_path / ".venv")) == [str(tmp_path / ".venv/a.pir")]
