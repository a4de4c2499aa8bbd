"""Paddle Lite's optimiser runs on x86 for any processor, and so shows which kernels ARM would get.

Where none fits an op's dtypes, it converts the operands and not the result, and the next op reads garbage.
"""

import subprocess

import pytest

from pirls.targets.known import TARGETS
from pirls.targets.legalize import port
from pirls.targets.target import support_of
from tests.oracle.runtimes import python_of
from tests.targets.building import all_cases, built_case
from tests.targets.drawing import drawn_forms
from tests.targets.restrictions import changed
from tests.targets.trials import packed, packs, save

LITE = TARGETS["lite"]
# It forks for each model, since the optimiser aborts on one that it cannot take.
OPTIMISE = """
import os, sys
from paddlelite import lite
for stem in sys.argv[1:]:
    if not os.fork():
        os.dup2(os.open(stem + ".log", os.O_WRONLY | os.O_CREAT), 2)
        opt = lite.Opt()
        opt.set_model_file(stem + ".pdmodel")
        opt.set_param_file(stem + ".pdiparams")
        opt.set_valid_places("arm")
        opt.set_model_type("naive_buffer")
        opt.set_optimize_out(stem)
        opt.run()
        os._exit(0)
    os.wait()
"""


def faults(models, folder, support=None):
    stems = {}
    for number, pack in enumerate(packs(models)):
        stems[folder / str(number)] = ", ".join(model.key for model in pack)
        save(port(packed(pack)[0], LITE, support), folder / f"{number}.pdmodel")
    subprocess.run([python_of("lite"), "-c", OPTIMISE, *stems], check=True, capture_output=True)
    for stem, keys in stems.items():
        if not (optimised := stem.with_suffix(".nb")).exists():
            yield f"it refuses {stem} ({keys}): {stem.with_suffix('.log').read_text(errors='replace')[-300:]}"
        elif b"calib" in optimised.read_bytes():
            yield f"it converts a dtype in {stem} ({keys})"


def test_every_declared_form_has_a_kernel_for_its_dtypes(tmp_path):
    models = [model for model, _ in drawn_forms("lite", is_thorough=False).tried]
    models += [built_case(key) for key, case in all_cases().items() if case[1].__module__.endswith(".lite")]
    if lines := [*faults(models, tmp_path)]:
        pytest.fail("\n".join(lines), pytrace=False)


def test_a_maximum_of_integers_would_be_converted(tmp_path):
    def widen(op, takes):
        return takes._replace(dtypes=["int32", "int64"]) if op == "maximum" else takes

    [line] = faults([built_case("maximum-of_large_integers-0")], tmp_path, changed(support_of(LITE), widen))
    assert line.startswith("it converts a dtype")
