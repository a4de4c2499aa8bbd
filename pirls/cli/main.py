"""The `pirls` process: its streams, and the ways in which it can be cut short.

Only built-in or loaded modules are imported up here, since a Ctrl-C in these lines cannot be caught.
"""

import atexit
import errno
import gc
import io
import os
import sys

# What a shell reports for a program that these signals end.
_INTERRUPTED, _BROKEN_PIPE = 130, 141


def _prepare_streams() -> None:
    for name in ("stdout", "stderr"):
        stream = getattr(sys, name)
        if stream is None:  # closed, as by `>&-`
            stream = open(os.devnull, "w")  # noqa: SIM115 - for the life of the process
            setattr(sys, name, stream)
        elif isinstance(getattr(stream, "buffer", None), io.FileIO):
            # With PYTHONUNBUFFERED, Python would drop the rest of a short write, as on a full disk.
            stream = open(stream.fileno(), "w", buffering=1, closefd=False)  # noqa: SIM115
            setattr(sys, name, stream)
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def _discard_output(*descriptors: int) -> None:
    """Python flushes once more as it exits, and would wait or fail again."""
    for descriptor in descriptors:
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)


def _on_unraisable(failure: "sys.UnraisableHookArgs") -> None:
    """Inside a finalizer, which every import runs, Python would print these and carry on."""
    if failure.exc_type is KeyboardInterrupt:
        os._exit(_INTERRUPTED)
    if failure.exc_type is not MemoryError:
        sys.__unraisablehook__(failure)


def _run(argv: list[str] | None) -> int:
    from pirls.cli.console import USAGE_ERROR, complain
    from pirls.cli.parser import run

    try:
        try:
            status = run(argv)
        except SystemExit:  # after --help, which may not have been written yet
            sys.stdout.flush()
            raise
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        raise
    except MemoryError:  # reported below, once the exception has let go of what filled the memory
        message = "there is not enough memory for this input"
    except OSError as error:  # users' files report their own failures, so this is standard output
        if sys.platform == "win32" and error.errno == errno.EINVAL and not error.filename:
            raise BrokenPipeError from None  # as Windows reports it
        _discard_output(1)
        message = f"{error.filename or 'cannot write the output'}: {error.strerror}"
    try:
        complain(message)
    except OSError:
        _discard_output(2)
    return USAGE_ERROR


def main(argv: list[str] | None = None) -> int:
    try:
        if argv is None:  # else the process is the caller's
            sys.unraisablehook = _on_unraisable  # before any import
            from pirls.base.collector import claim_collector

            atexit.register(gc.freeze)  # else Python would take a large model apart before it exits
            claim_collector()
        _prepare_streams()
        return _run(argv)
    except BrokenPipeError:
        _discard_output(1, 2)
        return _BROKEN_PIPE
    except (KeyboardInterrupt, RuntimeError) as error:
        # Before 3.12, Python wraps what interrupts the making of a class.
        if not isinstance(error, KeyboardInterrupt) and not isinstance(error.__cause__, KeyboardInterrupt):
            raise
        _discard_output(1)
        return _INTERRUPTED
