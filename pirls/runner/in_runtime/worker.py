"""Imports a runtime once, and then does jobs: a line of JSON asks for one, and a line answers."""

from __future__ import annotations

import json
import os
import select
import shutil
import signal
import sys
from importlib import import_module
from types import ModuleType
from typing import Any


def main(engine_name: str, folder: str) -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # whatever a runtime prints goes to the log
    try:
        engine = import_module(engine_name)
    except ImportError as error:
        print(json.dumps({"missing": str(error)}), file=answers, flush=True)
        os._exit(0)
    print(json.dumps({"result": engine.VERSION}), file=answers, flush=True)
    for line in sys.stdin:
        request = json.loads(line)
        answer = _in_a_child(engine, request, folder) if sys.platform == "linux" else _done(engine, request)
        print(answer, file=answers, flush=True)
    _leave(folder)


def _done(engine: ModuleType, request: dict[str, Any]) -> str:
    module, _, job = request.pop("job").rpartition(".")
    try:
        return json.dumps(
            {"result": getattr(import_module(f".{module}", __package__), job)(engine, **request)}
        )
    except Exception as error:
        return json.dumps({"error": str(error) or type(error).__name__})


def _in_a_child(engine: ModuleType, request: dict[str, Any], folder: str) -> str:
    """Does a job in a fork, so that a crash costs no new import, and no job sees what another left."""
    reading, writing = os.pipe()
    child = os.fork()
    if not child:
        try:
            import resource

            resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
            with open(writing, "w") as stream:
                stream.write(_done(engine, request))
        finally:
            os._exit(0)
    os.close(writing)
    if reading not in select.select([reading, 0], [], [])[0]:
        _leave(folder)
    with open(reading) as stream:
        answer = stream.read()
    status = os.waitpid(child, 0)[1]
    code = -os.WTERMSIG(status) if os.WIFSIGNALED(status) else os.WEXITSTATUS(status)
    return answer if answer and not code else json.dumps({"status": code})


def _leave(folder: str) -> None:
    """The input has ended, so pirls was killed before it could clean up. A runtime can hang as it exits."""
    shutil.rmtree(folder, ignore_errors=True)
    if sys.platform != "win32":
        os.killpg(0, signal.SIGKILL)
    os._exit(1)
