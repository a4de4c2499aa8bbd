"""A runtime in another process, which takes one job after another."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from pirls.base.findings import Error
from pirls.dialects.releases import NEWEST, Release, release_named
from pirls.documents.files import ONNX_SUFFIX, model_file
from pirls.runner import processes
from pirls.runner.failure import Failure, ended, raised
from pirls.runner.shell import decoded
from pirls.targets.known import LEGACY_SUFFIX, TARGETS, Target

# The current folder leaves the path, since a checkout of Paddle there would hide the installed one.
_START = (
    "import sys; sys.path[:] = [*filter(None, sys.path), sys.argv[1]]; "
    "from in_runtime.worker import main; main(*sys.argv[2:])"
)
_SECONDS_TO_START = 300


class _Kind(NamedTuple):
    title: str
    package: str
    target: str | None = None  # what PIR must be converted for; Paddle's depends on its version
    suffixes: tuple[str, ...] = (LEGACY_SUFFIX,)  # of the other formats that it reads
    has_onednn: bool = False


_KINDS = {
    "paddle": _Kind("Paddle {}", "paddlepaddle"),
    "onednn": _Kind("Paddle {} with oneDNN", "paddlepaddle", has_onednn=True),
    "onnxruntime": _Kind("ONNX Runtime {}", "onnxruntime", "onnx", (ONNX_SUFFIX,)),
    "openvino": _Kind("OpenVINO {}", "openvino", "openvino", (LEGACY_SUFFIX, ONNX_SUFFIX)),
    "lite": _Kind("Paddle Lite {}", "paddlelite", "lite"),
}


def runtime_for(path: str, name: str | None, *, is_binding: bool = True) -> str:
    """The runtime that is named, or else the first that reads the model. One that is binding must read it."""
    suffix = os.path.splitext(file := model_file(path))[1].lower()
    able = [each for each, kind in _KINDS.items() if suffix in kind.suffixes] or [*_KINDS]
    if name and name not in able and is_binding:
        raise Error(f"cannot run {file} with --runtime {name}: {suffix} files need {' or '.join(able)}")
    return name if name and name in able else able[0]


class Missing(Exception):
    """A Python cannot import the runtime."""


class Worker:
    """A process that does jobs, and starts again after a hang. `engine` has a `VERSION` and a `load`."""

    def __init__(self, python: str, engine: str, folder: Path, environment: Mapping[str, str]) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=folder))
        self.log = ""  # what the last job printed
        self._command = [python, "-c", _START, str(Path(__file__).parent), engine, str(folder)]
        self._environment = {**os.environ, "TMPDIR": str(self.folder), **environment}
        self._log_file = self.folder / "log"
        self._process: subprocess.Popen[bytes] | None = None
        self.version: str = self._start()

    def _start(self) -> Any:
        with self._log_file.open("ab") as log:
            pipe = subprocess.PIPE
            self._process = processes.start(
                self._command, stdin=pipe, stdout=pipe, stderr=log, env=self._environment
            )
        return self._exchange(b"", _SECONDS_TO_START)

    def do(self, job: str, seconds: float, **arguments: Any) -> Any:
        """`job` names a function in `in_runtime`. Raises `Failure`."""
        if not self._process:
            self._start()
        return self._exchange(json.dumps({"job": job, **arguments}).encode() + b"\n", seconds)

    def _exchange(self, request: bytes, seconds: float) -> Any:
        process, logged = self._process, self._log_file.stat().st_size
        assert process and process.stdin and process.stdout
        with ThreadPoolExecutor(1) as reader:
            try:
                with suppress(OSError):  # it has ended, which its lack of an answer will show
                    process.stdin.write(request)
                    process.stdin.flush()
                answers = (line for line in process.stdout if line.startswith(b'{"'))  # start-up may print
                line = processes.waited(reader.submit(next, answers, b"").result, seconds)
            except BaseException:
                self.close()
                raise
        answer = json.loads(line or "{}")
        if not line or "missing" in answer:
            with suppress(subprocess.TimeoutExpired):
                process.wait(5)
            self.close()
        with self._log_file.open("rb") as log:
            log.seek(logged)
            self.log = decoded(log.read())
        if "result" in answer:
            return answer["result"]
        if "missing" in answer:
            raise Missing(answer["missing"])
        if "error" in answer:
            raise raised(answer["error"], self.log)
        raise ended(answer.get("status", process.returncode), self.log)

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            processes.end(process)
            for stream in filter(None, (process.stdin, process.stdout)):
                with suppress(OSError):
                    stream.close()


class Runtime(NamedTuple):
    """A runtime that has started, by its name for `--runtime`."""

    name: str
    worker: Worker
    seconds: float  # for each job

    @property
    def title(self) -> str:
        return _KINDS[self.name].title.format(self.worker.version)

    @property
    def has_onednn(self) -> bool:
        return _KINDS[self.name].has_onednn

    @property
    def is_by_paddle(self) -> bool:
        """Whether it is Paddle or Paddle Lite."""
        return _KINDS[self.name].package.startswith("paddle")

    @property
    def is_plain_paddle(self) -> bool:
        """Paddle without oneDNN is the judge of what a model should do."""
        return not (_KINDS[self.name].target or self.has_onednn)

    @property
    def target(self) -> Target | None:
        """What PIR must be converted for, if this runtime cannot read it."""
        if name := _KINDS[self.name].target:
            return TARGETS[name]
        return TARGETS["paddle2"] if self.worker.version.startswith("2.") else None

    @property
    def release(self) -> Release | None:
        """Its release of Paddle 3. A build from source, or an unknown release, counts as the newest."""
        return None if self.target else release_named(".".join(self.worker.version.split(".")[:2])) or NEWEST

    def do(self, job: str, **arguments: Any) -> Any:
        return self.worker.do(job, self.seconds, **arguments)


@contextmanager
def started(
    name: str, python: str | None, folder: Path, seconds: float, environment: Mapping[str, str] | None = None
) -> Iterator[Runtime]:
    """Starts a runtime in `python`, or else in the Python that runs pirls or the one on PATH."""
    causes = []
    for each in [python] if python else _usual_pythons():
        try:
            worker = Worker(each, f"in_runtime.with_{name}", folder, environment or {})
        except OSError as error:
            advice = "; name the program in it, such as bin/python" if os.path.isdir(each) else ""
            raise Error(
                f"cannot start {each}: {'it is a folder' if advice else error.strerror}{advice}"
            ) from None
        except (Missing, Failure) as error:
            last = error.text.strip().splitlines()[-2:] if isinstance(error, Failure) else [str(error)]
            causes.append(f"{each} ({'; '.join(last)})")
        else:
            with closing(worker):
                yield Runtime(name, worker, seconds)
            return
    title, package, *_ = _KINDS[name]
    raise Error(
        f"{title.partition(' {}')[0]} cannot be imported by {' or '.join(causes)}; "
        f"run `pip install {package}` there, or name a Python that has it with --python"
    )


def _usual_pythons() -> list[str]:
    on_path = shutil.which("python") or shutil.which("python3")
    by_folder = {os.path.dirname(each): each for each in (on_path, sys.executable) if each}
    return sorted(by_folder.values(), key=lambda each: each != sys.executable)
