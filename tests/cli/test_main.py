import os
import signal
import subprocess
import sys
from importlib.metadata import version

import pytest

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals, pipes and terminals")


def test_version(pirls):
    assert pirls("--version") == (0, f"pirls {version('pirls')}\n", "")


def test_runs_as_a_module_and_loads_little_to_do_so():
    command = [sys.executable, "-X", "importtime", "-m", "pirls", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "convert" in result.stdout
    assert not [name for name in ("lark", "pygls", "pirls.documents") if name in result.stderr]


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ([], "usage: pirls"),
        (["chek"], "invalid choice: 'chek'"),
        (["check"], "PATH"),
        (["check", "model.pir", "--paddle", "2.6"], "unknown Paddle release '2.6' (choose from 3.0, "),
        (["convert", "model.json", "--indent"], "--indent is for JSON"),
        (["convert", "model.pir", "--style", "paddle"], "--style paddle is for text"),
        (["convert", "missing.pir"], "cannot read missing.pir: No such file"),
        (["convert", "model.json", "-o", "missing/out.pir"], "missing/out.pir: its folder does not exist"),
    ],
)
def test_wrong_usage(pirls, args, cause):
    status, out, err = pirls(*args)
    assert (status, out) == (2, "")
    assert cause in err


def test_serve_answers_on_stdio(pirls):
    request = b'{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"capabilities":{}}}'
    _, out, _ = pirls("serve", "--stdio", input=b"Content-Length: %d\r\n\r\n%s" % (len(request), request))
    assert out.startswith("Content-Length: ")
    assert "pirls.convertToJson" in out


@posix
def test_ctrl_c_ends_it_quietly(pirls, tmp_path):
    os.mkfifo(tmp_path / "slow.pir")
    process = pirls.start("check", "slow.pir")
    with open(tmp_path / "slow.pir", "wb"):  # opens once pirls is reading
        process.send_signal(signal.SIGINT)
    assert process.communicate() == (b"", b"")
    assert process.returncode == 130


@posix
@pytest.mark.parametrize(("env", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False)])
def test_colour_on_a_terminal(pirls, env, coloured):
    screen, terminal = os.openpty()
    with open(screen, "rb", buffering=0) as shown, open(terminal, "wb") as out:
        pirls("check", "undefined.pir", stdout=out, env={"TERM": "xterm"} | env)
        first = shown.readline()
    assert b"is not defined" in first
    assert (b"\x1b[" in first) == coloured
