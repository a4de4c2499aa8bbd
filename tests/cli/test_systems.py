"""What differs on Windows: its shell, its code pages, its processes, and names that ignore case."""

import locale
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from filelock import FileLock

import pirls as api
from dev import ROOT, executable
from pirls.runner.shell import quoted

PYTHON = quoted(sys.executable)
REDUCE = ("reduce", "model.json", "-o", "small.json", "--command")
windows = pytest.mark.skipif(sys.platform != "win32", reason="is about Windows")
# It holds a lock for as long as it lives, and says so with a file.
HANGS = """import filelock, pathlib, time
with filelock.FileLock("alive.lock"):
    pathlib.Path("hanging").touch()
    time.sleep(3600)
"""
# No other process can send Ctrl-C to just one on Windows. This reaches Python as that would: in a thread.
INTERRUPTED_IN_A_HANG = """import os, signal, sys, threading, time
from pirls.cli.main import main
def interrupt():
    while not os.path.exists("hanging"):
        time.sleep(0.1)
    signal.raise_signal(signal.SIGINT)
threading.Thread(target=interrupt, daemon=True).start()
sys.exit(main())
"""


def test_the_shell_passes_a_quoted_word_on_as_it_is():
    words = ["a b", "R&D (2)", "it's", "模型", "a,b=c;d^e", "my folder\\"]
    command = [sys.executable, "-c", "import sys; print(ascii(sys.argv[1:]))", *words]
    shown = subprocess.check_output(" ".join(map(quoted, command)), shell=True, text=True)
    assert shown.strip() == ascii(words)


def test_a_hint_can_be_pasted_into_the_shell(pirls):
    status, _, err = pirls("edit", "model.json", "-o", "R&D 模型/", "--prune")
    assert status == 0
    hint = err.rstrip().split("`")[-2].replace("pirls compare", "diff")  # which needs no runtime
    program = quoted(str(executable(Path(sys.prefix), "pirls")))
    assert subprocess.call(f"{program} {hint}", shell=True, cwd=pirls.folder) == 0


@windows
def test_single_quotes_are_pointed_out(pirls):
    assert "use double ones" in pirls("find", "'relu(_)'", "model.json")[2]


@pytest.mark.parametrize(
    "command",
    ["no-such-tool {}", os.path.join("no", "tool {}"), pytest.param("tol {} & exit 1", marks=windows)],
)
def test_a_mistyped_command_is_not_the_failure(pirls, command):
    status, _, err = pirls(*REDUCE, command)
    assert (status, "could not be started" in err) == (2, True)
    assert not (pirls.folder / "small.json").exists()


def test_a_command_may_fail_in_the_code_page_and_gets_a_path_that_paddle_opens(pirls):
    word = "不支持" if locale.getpreferredencoding(False) == "cp936" else "refusé"
    (pirls.folder / "fail.py").write_text(
        f"import sys\nif sys.platform != 'win32' or sys.argv[1].isascii():\n    sys.exit({word!a})"
    )
    (temp := pirls.folder / "张三 & 李四").mkdir()
    command = (*REDUCE, f"{PYTHON} fail.py {{}}", "--fail-regex", f"^{word}$")
    status, _, err = pirls(*command, env={"TMPDIR": str(temp)})
    assert status == 0, err


@pytest.mark.parametrize(
    "arguments",
    [[*REDUCE, f"{PYTHON} hangs.py {{}}"], ["run", "model.json", "--python", sys.executable]],
    ids=["command", "runtime"],
)
def test_ctrl_c_ends_a_hang_and_all_that_was_started(pirls, arguments):
    (pirls.folder / "hangs.py").write_text(HANGS)
    # A Python that never gets as far as a runtime, since it waits for a process of its own.
    (site := pirls.folder / "site").mkdir()
    (site / "sitecustomize.py").write_text(
        "import subprocess, sys\n"
        "if 'in_runtime.with_paddle' in sys.argv: subprocess.call([sys.executable, 'hangs.py'])"
    )
    paths = os.pathsep.join([str(site), str(ROOT)])
    ended = subprocess.run(
        [sys.executable, "-c", INTERRUPTED_IN_A_HANG, *arguments, "--timeout", "3600"],
        cwd=pirls.folder,
        env=os.environ | {"PYTHONPATH": paths},
        capture_output=True,
        timeout=240,
    )
    assert (ended.returncode, ended.stderr) == (130, b"")
    FileLock(pirls.folder / "alive.lock").acquire(timeout=240).lock.release()


@pytest.mark.parametrize("encoding", ["cp936", "cp1252"])
def test_pipes_carry_utf_8_whatever_the_code_page(pirls, encoding):
    env = {"PYTHONIOENCODING": encoding}
    text = (pirls.folder / "model.pir").read_text("utf-8").replace('name:"x"', 'name:"图像ß"')
    (pirls.folder / "模型ß.pir").write_bytes(text.encode())
    status, as_json, _ = pirls("convert", "模型ß.pir", env=env)
    assert (status, "\r" in as_json) == (0, False)
    assert "图像ß" in pirls("info", "-", input=as_json.encode(), env=env)[1]
    assert "cannot read 没有ß.pir" in pirls("check", "没有ß.pir", env=env)[2]


def test_a_closed_pipe_ends_it_quietly(pirls):
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "wb") as closed:
        assert pirls("convert", ROOT / "tests/data/pairs/3.3.1/resnet50.json", stdout=closed) == (141, "", "")


def test_the_null_device_takes_output(pirls):
    assert pirls("convert", "model.pir", "--to", "json", "-o", os.devnull)[0] == 0


def test_a_name_in_another_case_is_the_same_model(pirls):
    net = shutil.copytree(ROOT / "examples" / "classifier", pirls.folder / "net")
    if not (other := pirls.folder / "NET" / "INFERENCE.JSON").exists():
        pytest.skip("this file system tells cases apart")
    (net / "inference.yml").write_text("mine: 1")
    assert "would replace" in pirls("reduce", "net", "-o", other, "--command", "exit 1 {}")[2]
    program = api.load(net)
    before = {name: weights.tobytes() for name, weights in program.weights.items()}
    first = min(before)
    program.parameters[first].op.set_attribute("parameter_name", "zzz")
    before["zzz"] = before.pop(first)
    api.save(program, other)
    for each in program, api.load(net):
        assert {name: weights.tobytes() for name, weights in each.weights.items()} == before
    api.save(api.load(other), pirls.folder / "copy")
    assert sorted(os.listdir(pirls.folder / "copy")) == [
        f"inference.{e}" for e in ("json", "pdiparams", "yml")
    ]
