"""Fuzz one reader, or each in turn. Inputs that fail are kept in build/fuzz/TARGET/finds."""

import argparse
import importlib
import io
import pkgutil
import subprocess
import sys
import traceback
from contextlib import redirect_stderr, suppress
from pathlib import Path
from random import Random

import atheris

_OUTPUT = Path(__file__).resolve().parents[2] / "build" / "fuzz"
_TARGETS = ("text", "log", "json", "weights")
_HANG = 10  # seconds for one input


def _import_instrumented() -> None:
    """All at once, or a late import would look like a hang."""
    instrumenting = atheris.instrument_imports(include=["pirls"], enable_loader_override=False)
    with instrumenting, redirect_stderr(io.StringIO()):  # it names every module
        import pirls

        for module in pkgutil.walk_packages(pirls.__path__, "pirls."):
            if module.name.split(".")[1] in ("dialects", "lint", "serial", "text", "transform"):
                importlib.import_module(module.name)
        importlib.import_module("tools.fuzz.targets")


def _fuzz(name: str, seconds: int) -> None:
    """libFuzzer ends the process."""
    _import_instrumented()
    from .targets import LONGEST_INPUT, TARGETS

    target = TARGETS[name]
    corpus, finds = _OUTPUT / name / "corpus", _OUTPUT / name / "finds"
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(target.seeds()):
        (corpus / f"seed-{number}").write_bytes(seed)

    def run(data: bytes) -> None:
        try:
            target.run(data)
        except Exception as error:  # go on, and keep one input for each place that fails
            frame = traceback.extract_tb(error.__traceback__)[-1]
            find = finds / f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
            if not find.exists():
                find.write_bytes(data)
                traceback.print_exc(limit=-4)

    def mutate(data: bytes, longest: int, seed: int) -> bytes:
        chance = Random(seed)
        if target.mutation and chance.random() < 0.8:
            with suppress(ValueError, RecursionError):
                return target.mutation(data, chance)[:longest]
        return bytes(atheris.Mutate(data, longest))

    flags = [f"-max_total_time={seconds}", f"-timeout={_HANG}", f"-max_len={LONGEST_INPUT}"]
    flags += [f"-artifact_prefix={finds}/", "-verbosity=0", "-print_final_stats=1"]
    atheris.Setup([sys.argv[0], str(corpus), *flags], run, custom_mutator=mutate)
    atheris.Fuzz()


def main() -> int:
    parser = argparse.ArgumentParser(prog="dev.py fuzz", description=__doc__)
    parser.add_argument("target", nargs="?", choices=["all", *_TARGETS], default="all")
    parser.add_argument("seconds", nargs="?", type=int, default=60, help="for each target (default: 60)")
    parser.add_argument("--here", action="store_true", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.here:
        _fuzz(arguments.target, arguments.seconds)
    failed = False
    for name in _TARGETS if arguments.target == "all" else [arguments.target]:
        finds = _OUTPUT / name / "finds"
        finds.mkdir(parents=True, exist_ok=True)
        earlier = [find.replace(finds.parent / "corpus" / find.name) for find in list(finds.iterdir())]
        print(f"Fuzzing {name} for {arguments.seconds} s, with {len(earlier)} earlier finds", flush=True)
        status = subprocess.call([sys.executable, "-m", "tools.fuzz", name, str(arguments.seconds), "--here"])
        for find in (found := sorted(finds.iterdir())):
            print(f"found {find}")
        failed = failed or bool(status or found)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
