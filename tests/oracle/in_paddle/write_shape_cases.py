"""Build every case in `shape_cases/` over several seeds, and write a line of JSON for each trial.

A file there is a family. Its cases are its `case_*` functions and the entries of its `CASES` dict, if it has
one. Each takes a `draws.Draws` and adds ops to the current program.
"""

import argparse
import faulthandler
import json
import math
import multiprocessing
import resource
import sys
import warnings
from importlib import import_module
from pathlib import Path

import paddle
from draws import Draws

FAMILIES = sorted(path.stem for path in Path(__file__).with_name("shape_cases").glob("*.py"))


def cases_of(family):
    members = vars(import_module(f"shape_cases.{family}"))
    functions = {name[5:]: case for name, case in members.items() if name.startswith("case_")}
    return {f"{family}.{name}": case for name, case in (functions | members.get("CASES", {})).items()}


def trial_share(family):
    """A family whose many cases reach the same few functions asks for fewer trials."""
    return getattr(import_module(f"shape_cases.{family}"), "TRIAL_SHARE", 1)


def build(name, case, trial):
    program = paddle.static.Program()
    try:
        with paddle.static.program_guard(program, paddle.static.Program()):
            case(Draws(name, trial))
    except Exception as error:
        return {"refusal": f"{type(error).__name__}: {str(error).strip()[-400:]}"}
    return {"program": str(program)}


def work(trials, started, path):
    faulthandler.disable()
    with path.open("a", encoding="utf-8") as file:
        for name, case, trial in trials[started.value :]:
            started.value += 1
            print(
                json.dumps({"case": name, "trial": trial, **build(name, case, trial)}), file=file, flush=True
            )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", type=Path)
    parser.add_argument("trials", type=int)
    parser.add_argument("only", nargs="*", help="FAMILY or FAMILY.CASE")
    options = parser.parse_args()
    sys.path.append(str(Path(__file__).parents[3]))  # cases may read the op catalog
    warnings.simplefilter("ignore")
    paddle.enable_static()
    paddle.disable_signal_handler()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    trials = [
        (name, case, trial)
        for family in dict.fromkeys(each.partition(".")[0] for each in options.only or FAMILIES)
        for name, case in cases_of(family).items()
        if not options.only or family in options.only or name in options.only
        for trial in range(math.ceil(options.trials * trial_share(family)))
    ]
    options.path.write_bytes(b"")
    # Paddle refuses some shapes by crashing, so a new process carries on after the trial that did it.
    context = multiprocessing.get_context("fork")
    started = context.RawValue("i", 0)
    while started.value < len(trials):
        process = context.Process(target=work, args=(trials, started, options.path))
        process.start()
        process.join()
        if process.exitcode:
            name, _, trial = trials[started.value - 1]
            with options.path.open("a", encoding="utf-8") as file:
                print(json.dumps({"case": name, "trial": trial, "refusal": "crashed"}), file=file)


if __name__ == "__main__":
    main()
