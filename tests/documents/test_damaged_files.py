"""What a failed download leaves is named, whatever the file is called."""

import bz2
import gzip
import io
import lzma
import pickle
import tarfile
import zipfile

import pytest

import pirls
from dev import ROOT
from pirls.cli.main import main
from pirls.documents.files import model_file
from pirls.models.discovery import discover

MODEL = (ROOT / "examples/model.json").read_bytes()
LFS = b"version https://git-lfs.github.com/spec/v1\noid sha256:" + b"a" * 64 + b"\nsize 12345\n"
PDMODEL = b"\n\xc5\x01\x08\x00\x10" + b"\xff" * 9 + b"\x01\x1a"


def zipped():
    with zipfile.ZipFile(data := io.BytesIO(), "w") as archive:
        archive.writestr("inference.json", MODEL)
    return data.getvalue()


def tarred():
    with tarfile.open(fileobj=(data := io.BytesIO()), mode="w") as archive:
        archive.add(ROOT / "examples/model.pir", "model.pir")
    return data.getvalue()


CAUSES = {
    "is empty; if it should be a model, download or export it again": b"",
    "cut short, so download or export it again": MODEL[:9],
    "only zero bytes after its first 100;": MODEL[:100] + bytes(500),
    "holds only zero bytes": bytes(500),
    "Git LFS pointer; run `git lfs pull` to fetch its 12,345 bytes": LFS,
    "Git LFS pointer": b"\xef\xbb\xbf" + LFS.replace(b"\n", b"\r\n"),
    'HTML page ("404 & gone")': b"\n<!DOCTYPE html>\n<html><title>404 &amp;\n gone</title>\xb4\xed",
    'XML error response ("NoSuchKey")': b'<?xml version="1.0"?>\n<Error><Code>NoSuchKey</Code></Error>',
    'JSON error response ("Entry not found")': b'{"error":"Entry not found"}',
    'JSON error response ("Denied")': b'{"error": {"code": 403, "message": "Denied"}}',
    "a zip archive": zipped(),
    "a tar archive": tarred(),
    "a gzip archive": gzip.compress(MODEL),
    "a bzip2 archive": bz2.compress(MODEL),
    "an xz archive": lzma.compress(MODEL),
    "pickle": pickle.dumps({"w": 1}, 4),
    "Paddle 2": PDMODEL,
    "a model's weights": bytes(16) + b"\x02\0\0\0\x08\x05" + bytes(4),
    "remove the Markdown fence": b"```json\n" + MODEL + b"\n```\n",
    "remove what comes before it": b"// exported today\n" + MODEL,
}


@pytest.mark.parametrize("cause", CAUSES)
def test_the_cause_is_named_everywhere(cause, tmp_path, capsys):
    (tmp_path / "inference.json").write_bytes(CAUSES[cause])
    [finding] = pirls.check(tmp_path)
    assert cause in finding.message
    with pytest.raises(pirls.Error) as raised:
        pirls.load(tmp_path)
    assert raised.value.findings == [finding]
    for command in ("check", "convert", "declare"):
        assert main([command, str(tmp_path)]) == 1
        assert cause in "".join(capsys.readouterr())


def test_a_string_is_judged_as_a_file_is():
    with pytest.raises(pirls.Error, match="Git LFS pointer"):
        pirls.loads(LFS.decode())


def test_a_model_cut_anywhere_is_said_to_be_cut_there(tmp_path):
    data = '{"base_code":{"magic":"pir","trainable":true},"模":[false,null,-1.5e-07,"\\u6a21\\\\"]}'.encode()
    path = tmp_path / "inference.json"
    for length in range(1, len(data)):
        path.write_bytes(data[:length])
        [finding] = pirls.check(tmp_path)
        assert "cut short" in finding.message, data[:length]
        assert finding.end_column >= len(data[:length].decode(errors="ignore"))


def test_a_newer_format_is_only_a_warning(tmp_path):
    (tmp_path / "inference.json").write_bytes(MODEL.replace(b'"version":4', b'"version":99'))
    assert [(found.rule, found.severity) for found in pirls.check(tmp_path)] == [
        ("missing-weights", "warning"),
        ("newer-format", "warning"),
    ]
    assert main(["convert", str(tmp_path)]) == 0


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"net.json": LFS, "net.pdiparams": LFS, "other.json": LFS}, ["net.json"]),
        ({"inference.json": b"Not Found"}, ["inference.json"]),
        ({"inference.json": b'// settings\n{"batch": 8}'}, []),
        ({"inference.pdmodel": PDMODEL, "inference.pdiparams": b""}, ["inference.pdmodel"]),
        ({"net.pdmodel": PDMODEL, "net.pdiparams": b"", "net.json": b'{"batch": 8}'}, ["net.pdmodel"]),
        ({"old.pdmodel": PDMODEL, "new.json": MODEL}, ["new.json"]),
    ],
)
def test_what_a_folder_holds(files, found, tmp_path):
    for name, data in files.items():
        (tmp_path / name).write_bytes(data)
    expected = [str(tmp_path / name) for name in found]
    assert discover(str(tmp_path)) == expected
    if found:
        assert [model_file(str(tmp_path))] == expected


def test_a_folder_without_one_clear_model_is_refused(tmp_path):
    with pytest.raises(pirls.Error, match=r"no inference\.json"):
        pirls.load(tmp_path)
    assert main(["convert", str(tmp_path)]) == 2
    for name in ("a.json", "b.json"):
        (tmp_path / name).write_bytes(MODEL)
    with pytest.raises(pirls.Error, match="holds 2 models"):
        pirls.load(tmp_path)
