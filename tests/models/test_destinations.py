"""A save changes no file but those named, their weights, and companions that were missing."""

import errno
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import pirls
from pirls.cli.main import main
from tests.models.chain import numbers_in_order_of_use, save_chain

COMPANIONS = ["inference.yml", "label_list.txt", "ppocr_keys_v1.txt", "tokenizer_config.json", "vocab.txt"]
STRANGERS = [
    "tax.pdf",
    "notes.txt",
    "README.md",
    "package.json",
    "api_keys.json",
    "secret-keys.txt",
    "inference.pdiparams.info",
    ".env",
]
COMMANDS = {
    "convert": ["convert", "--to", "json"],
    "release": ["convert", "--to", "json", "--paddle", "3.0"],
    "with-weights": ["convert", "--with-weights"],
    "onednn": ["convert", "--target", "onednn"],
    "edit": ["edit", "--prune"],
    "reduce": ["reduce", "--command", f'"{sys.executable}" -S -c "exit(3)" {{}}', "--fail-regex", "^"],
}
PAIR = ["inference.json", "inference.pdiparams"]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("src", "mine", "usual", "orphan", "shared"):
        Path(name).mkdir()
    save_chain("src/inference.json")
    for offset, path in enumerate(["src/other", "mine/mine", "usual/inference", "orphan/m", "shared/m"], 1):
        save_chain(f"{path}.json", offset)
    os.remove("orphan/m.json")
    pirls.save(pirls.load("shared/m.json"), "shared/m.pdmodel")
    for name in (*COMPANIONS, *STRANGERS, "other.yml"):
        Path("src", name).write_text(f"{{}} {name}")
    Path("usual/inference.yml").write_text("mine")


def files():
    return {path.as_posix(): path.is_file() and path.read_bytes() for path in Path().rglob("*")}


def changes(action):
    before = files()
    outcome = action()
    after = files()
    return outcome, {name for name in {*before, *after} if before.get(name) != after.get(name)}


def within(folder, *names):
    return {f"{folder}/{name}" for name in names}


@pytest.mark.parametrize("command", [*COMMANDS, "python"])
@pytest.mark.parametrize(
    ("output", "changed"),
    [
        ("new/", {"new"} | within("new", *PAIR, *COMPANIONS)),
        ("mine/", within("mine", *PAIR, *COMPANIONS)),
        ("mine/mine.json", within("mine", "mine.json", "mine.pdiparams", *COMPANIONS)),
        ("usual", within("usual", *PAIR, *COMPANIONS[1:])),
        ("usual/b.json", within("usual", "b.json", "b.pdiparams", "b.yml")),
        ("src/b.json", within("src", "b.json", "b.pdiparams")),
        ("orphan/m.json", set()),
        ("shared/m.json", set()),
        ("missing/m.json", set()),
    ],
)
def test_only_what_was_named_changes(command, output, changed):
    def run():
        if command != "python":
            return main([*COMMANDS[command], "src", "-o", output]) == 0
        try:
            return pirls.save(pirls.load("src"), output) is None
        except pirls.Error:
            return False

    is_done, found = changes(run)
    # The chain's program is the same for all weights, so a JSON may be written and not change.
    assert (is_done, found - changed) == (bool(changed), set())
    assert changed - found <= {"mine/mine.json", "usual/inference.json"}


@pytest.mark.parametrize(
    "words",
    [
        "convert src -o orphan/m.pdmodel",
        "convert src -o mine/mine.pdmodel",
        "convert src -o mine/mine.pir",
        "convert src -o orphan/m.pir --with-weights",
        "convert src --to text -o usual/inference.json",
        "convert src --to text -o src/inference.json",
        "convert src --to text --with-weights -o usual/inference.json",
        "graph src -o usual/inference.json",
    ],
)
def test_what_would_harm_another_model_is_refused(words):
    assert changes(lambda: main(words.split())) == (2, set())


def test_identical_weights_are_no_conflict():
    Path("orphan/m.pdiparams").write_bytes(Path("src/inference.pdiparams").read_bytes())
    assert changes(lambda: main(["convert", "src", "-o", "orphan/m.json"]))[1] >= {"orphan/m.json"}


def test_only_edit_and_save_take_the_inputs_folder_for_the_input():
    os.symlink("mine", "link")
    edit = ["edit", "mine/mine.json", "-o", "link", "--prune"]
    assert changes(lambda: main(edit)) == (0, within("mine", "mine.json", "mine.pdiparams"))
    for command in ("onednn", "reduce"):
        status, found = changes(lambda: main([*COMMANDS[command], "mine/mine.json", "-o", "link"]))  # noqa: B023
        assert (status, found) == (0, within("mine", *PAIR))
    assert changes(lambda: main([*COMMANDS["reduce"], "mine/inference.json", "-o", "link"])) == (2, set())


def test_a_model_takes_only_its_own_configuration_along():
    assert changes(lambda: main(["edit", "src/other.json", "-o", "new"]))[1] == {"new"} | within(
        "new", *PAIR, "inference.yml"
    )
    assert Path("new/inference.yml").read_text() == Path("src/other.yml").read_text()


def test_a_broken_model_can_still_be_looked_at():
    Path("src/inference.pdiparams").write_bytes(b"version https://git-lfs.github.com/spec/v1")
    assert changes(lambda: main(["convert", "src", "-o", "src/inference.pir"])) == (0, {"src/inference.pir"})
    assert changes(lambda: main(["convert", "src", "-o", "b.json"])) == (1, set())


@pytest.mark.parametrize("failing", range(1, 8))
def test_a_full_disk_leaves_nothing(monkeypatch, failing):
    calls = []

    def fsync(_):
        calls.append(None)
        if len(calls) == failing:
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fsync)
    assert changes(lambda: main(["edit", "src", "-o", "a/b"])) == (2, set())


def test_saves_at_once_leave_one_whole_model():
    programs = [pirls.load(path) for path in ("src", "usual")]
    programs[1].parameters["w0"].op.set_attribute("parameter_name", "z")
    wanted = [numbers_in_order_of_use(path) for path in ("src", "usual")]
    with ThreadPoolExecutor(2) as pool:
        for _ in range(40):
            [*pool.map(pirls.save, programs, ["both"] * 2)]
            assert numbers_in_order_of_use("both") == wanted["z" in pirls.load("both").parameters]
    assert not [*Path("both").glob(".*")]


def test_links_into_a_store_are_replaced_themselves():
    Path("store").mkdir()
    for name in PAIR:
        blob = Path("src", name).rename(f"store/{len(name)}").resolve()
        for folder in ("a", "b"):
            Path(folder).mkdir(exist_ok=True)
            Path(folder, name).symlink_to(blob)
    assert changes(lambda: main(["edit", "a", "-o", "a", "--rename", "w0=z"])) == (0, within("a", *PAIR))
    assert numbers_in_order_of_use("a") == numbers_in_order_of_use("b")


def test_a_companion_that_stays_is_named(capsys):
    assert main(["edit", "src", "-o", "usual"]) == 0
    assert "kept usual/inference.yml, which differs" in capsys.readouterr().err.replace(os.sep, "/")
