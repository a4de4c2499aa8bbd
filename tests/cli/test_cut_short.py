"""Limits, full disks, closed pipes and signals: a message at most, and no file is damaged."""

import os
import signal
import subprocess
import sys

import pytest

from dev import ROOT
from pirls.documents.files import LARGEST_FILE

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits, signals and devices")
resource = pytest.importorskip("resource")

PRINTING = [
    ["--help"],
    ["--version"],
    ["check", "undefined.pir"],
    ["convert", "model.json"],
    ["declare", str(ROOT / "tests/data/pairs/3.3.1/custom_op_live.json")],
    ["diff", "model.pir", "undefined.pir"],
    ["explain", "relu"],
    ["format", "--check", "untidy.pir"],
    ["graph", "model.json"],
    ["info", "model.json"],
    ["passes", str(ROOT / "examples/passes.log")],
]
WRITING = [
    ["check", "--fix", "untidy.pir"],
    ["convert", "model.json", "-o", "untidy.pir"],
    ["format", "untidy.pir"],
    ["graph", "model.json", "-o", "old.dot"],
]
BUFFERED = {"PYTHONUNBUFFERED": ""}


def first(args):
    return args[0]


def limited(kind, most):
    return lambda: resource.setrlimit(kind, (most, most))


TWO_GB = limited(resource.RLIMIT_AS, 2 * 10**9)


@pytest.fixture(autouse=True)
def untidy(pirls, tmp_path):
    (tmp_path / "old.dot").write_text("digraph {}")
    path = tmp_path / "untidy.pir"
    path.write_text(
        (tmp_path / "model.pir").read_text().replace("    ", "\t").replace("transpose_x", "transpos_x")
    )
    return path


def after(preparation, args, folder):
    """Runs the command in a Python that `preparation` has set a trap in."""
    script = f"import os, signal, sys\n{preparation}\nfrom pirls.cli.main import main\nsys.exit(main())"
    return subprocess.run([sys.executable, "-c", script, *args], cwd=folder, capture_output=True)


@pytest.mark.parametrize("args", PRINTING, ids=first)
def test_a_closed_pipe_ends_it_quietly(pirls, args):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed:
        status, _, err = pirls(*args, stdout=closed, env=BUFFERED)
    assert (status, "Error" in err) == (141, False)


@pytest.mark.parametrize("args", PRINTING[:4], ids=first)
def test_output_to_a_full_disk_is_reported(pirls, args):
    with open("/dev/full", "wb") as full:
        status, _, err = pirls(*args, stdout=full, env=BUFFERED)
    assert (status, err) == (2, "error: cannot write the output: No space left on device\n")


@pytest.mark.parametrize("unbuffered", ["", "1"])
def test_output_that_only_partly_fits_is_reported(pirls, tmp_path, unbuffered):
    env = {"PYTHONUNBUFFERED": unbuffered, "PYTHONDONTWRITEBYTECODE": "1"}
    with open(tmp_path / "out.pir", "wb") as out:
        full = limited(resource.RLIMIT_FSIZE, 100)
        status, _, err = pirls("convert", "model.json", stdout=out, preexec_fn=full, env=env)
    assert (status, err) == (2, "error: cannot write the output: File too large\n")


def test_messages_to_a_full_disk_still_leave_a_status(pirls):
    with open("/dev/full", "wb") as full:
        assert (
            pirls.start("check", "model.pir", stdin=None, stdout=full, stderr=full, env=BUFFERED).wait() == 2
        )


@pytest.mark.parametrize("descriptor", [1, 2])
def test_a_stream_that_was_never_open_is_no_obstacle(pirls, descriptor):
    assert pirls("check", "model.pir", preexec_fn=lambda: os.close(descriptor))[0] == 0


@pytest.mark.parametrize("args", WRITING, ids=first)
def test_a_full_disk_leaves_the_folder_as_it_was(pirls, tmp_path, args):
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    full = limited(resource.RLIMIT_FSIZE, 100)
    status, _, err = pirls(*args, preexec_fn=full, env={"PYTHONDONTWRITEBYTECODE": "1"})
    assert status == 2
    assert f"cannot write {args[-1]}: File too large" in err
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.mark.parametrize("args", WRITING, ids=first)
@pytest.mark.parametrize(("name", "status"), [("SIGINT", 130), ("SIGKILL", -9)])
def test_a_signal_in_mid_write_leaves_the_file(tmp_path, args, name, status):
    before = (file := tmp_path / args[-1]).read_bytes()
    ended = after(f"os.fsync = lambda _: signal.raise_signal(signal.{name})", args, tmp_path)
    assert (ended.returncode, ended.stderr, file.read_bytes()) == (status, b"", before)
    assert name == "SIGKILL" or not list(tmp_path.glob(".pirls-*"))


@pytest.mark.parametrize(
    "interruption",
    [
        "interrupt()",
        "type('Finalized', (), {'__del__': interrupt})()",
        "type('Owner', (), {'field': type('Field', (), {'__set_name__': interrupt})()})",
    ],
)
def test_ctrl_c_in_the_first_import_ends_it_quietly(tmp_path, interruption):
    trap = f"""
FIRST = ("pirls", "pirls.cli", "pirls.cli.main", *sys.builtin_module_names)
def interrupt(*_):
    signal.raise_signal(signal.SIGINT)
def hook(event, details):
    if event == "import" and details[0] not in FIRST:
        {interruption}
sys.addaudithook(hook)"""
    ended = after(trap, ["check", "model.pir"], tmp_path)
    assert (ended.returncode, ended.stderr) == (130, b"")


def test_ctrl_c_ends_the_server_quietly(pirls):
    request = b'{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}'
    with pirls.start("serve") as server:
        server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(request), request))
        server.stdin.flush()
        server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert server.wait(20) == -signal.SIGINT
        assert server.stderr.read() == b""


def test_workers_end_with_a_parent_that_is_killed():
    script = """
import time
from pirls.cli.workers import in_order
for _ in in_order(time.sleep, [0, 600, 600], 2):
    print(flush=True)"""
    pipes = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as parent:
        parent.stdout.readline()
        parent.kill()
        assert b"Traceback" not in parent.communicate(timeout=60)[1]  # the workers hold the pipes too


def test_a_file_past_the_limit_is_refused(pirls, tmp_path):
    for name, start in (("huge.pir", b"{\n"), ("dataset.json", b'{"images": [')):
        with open(tmp_path / name, "wb") as sparse:
            sparse.write(start)
            sparse.truncate(8 * LARGEST_FILE)
    status, _, err = pirls("check", ".", preexec_fn=TWO_GB)
    assert status == 2
    assert "cannot read huge.pir: it is larger than 512 MiB" in err
    assert "dataset" not in err


def test_an_endless_input_is_refused(pirls):
    with subprocess.Popen(["yes"], stdout=subprocess.PIPE) as endless:
        status, _, err = pirls("info", "-", stdin=endless.stdout, input=None, preexec_fn=TWO_GB)
    assert status == 2
    assert "cannot read standard input: it is larger than 512 MiB" in err


def test_lack_of_memory_is_reported(pirls, tmp_path):
    (tmp_path / "large.log").write_bytes(b"no\n" * 10**7)
    status, _, err = pirls("check", "large.log", preexec_fn=limited(resource.RLIMIT_AS, 200 << 20))
    assert (status, err) == (2, "error: there is not enough memory for this input\n")
