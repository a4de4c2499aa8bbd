import os
import signal
import sys

import pytest

from pirls.base.findings import Error
from pirls.cli import workers

posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs signals and a pseudo-terminal")


@pytest.fixture
def large(pirls, tmp_path):
    """Files that are large enough for a pool, the first being the slowest."""
    text = (tmp_path / "undefined.pir").read_text()
    names = [f"large{number}.pir" for number in range(6)]
    for name in names:
        lines = 20_000 if name == names[0] else 3_000
        (tmp_path / name).write_text(text + f"// {'x' * 100}\n" * lines)
    return names


def test_only_much_work_gets_a_pool(large, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(workers, "_cores", lambda: 8)
    assert workers.worker_count([*large, "missing.pir"]) == 2
    for paths in ([], large[:1], large[:2], ["model.pir", "model.json"], [*large, "-"]):
        assert workers.worker_count(paths) == 1


def test_workers_keep_the_order(pirls, large):
    status, out, err = pirls("check", *large, "missing.pir", "undefined.pir")
    assert [line.split(":")[0] for line in out.splitlines()[::3]] == [*large, "undefined.pir"]
    assert (status, err.splitlines()[1]) == (2, "Checked 7 files: 7 errors.")


def test_a_worker_that_dies_is_an_error_and_no_hang():
    with pytest.raises(Error, match="worker process was killed"):
        list(workers.in_order(os._exit, [1], 2))


@posix_only
def test_progress_shows_on_a_terminal_and_is_wiped(pirls):
    screen, terminal = os.openpty()
    pirls.start("check", "model.pir", "model.json", stderr=terminal).communicate()
    shown = b""
    while not shown.endswith(b"\n"):
        shown += os.read(screen, 4096)
    os.close(screen), os.close(terminal)
    assert b"Checking file 2 of 2\r    " in shown
    assert shown.endswith(b" \rChecked 2 files: no problems.\r\n")


@posix_only
def test_ctrl_c_ends_every_process_quietly(pirls, large, tmp_path):
    (tmp_path / "noisy.pir").write_text((tmp_path / "undefined.pir").read_text() * 2000)
    process = pirls.start("check", "noisy.pir", *large, start_new_session=True)
    process.stdout.readline()  # the rest does not fit in the pipe, so the command is still running
    os.killpg(process.pid, signal.SIGINT)
    _, err = process.communicate()  # returns once no worker holds the pipes
    assert (process.returncode, err) == (130, b"")


def test_force_exclude_skips_what_a_hook_passes_in_vain(pirls, tmp_path):
    (tmp_path / "pirls.toml").write_text('exclude = ["broken.*"]')
    (tmp_path / "package.json").write_text("{}")
    named = ("broken.pir", "package.json", "model.json")
    assert pirls("check", "--force-exclude", *named) == (0, "", "Checked 1 file: no problems.\n")
    assert pirls("check", *named)[2].startswith("Checked 3 files: ")
