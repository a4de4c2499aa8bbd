"""Shape functions against a real Paddle, which builds the ops of `in_paddle/shape_cases/` over random shapes.

To try some families or cases, on any releases, with any number of trials for each case:

    python -m tests.oracle.test_shapes elementwise gradients.matmul --paddle 3.1.1 3.2.2 --trials 40
"""

import argparse
import json
import re
import sys
import tempfile
import warnings
from collections import defaultdict
from functools import cache, partial
from itertools import chain, repeat
from pathlib import Path

import pytest

import pirls
from dev import PADDLE_ENVS, executable
from pirls.analysis.facts import facts_of
from pirls.analysis.shapes.inference import all_functions, function_of, infer, outputs_of
from pirls.analysis.shapes.tensors import Conflict
from pirls.dialects import catalog
from pirls.dialects.registry import ELEMENT_TYPES
from pirls.dialects.releases import RELEASES
from pirls.ir.types import NULL_TYPE, ShapedType, Vector
from tests.oracle.conftest import Paddle
from tests.oracle.test_foresight import Edit, judge
from tests.oracle.unstated import NEVER_STATED, PARTLY_STATED

pytestmark = pytest.mark.usefixtures("strict_shape_functions")

OLDEST, NEWEST = "3.0.0", "3.3.1"
TRIALS = 12


def agrees(output, type, is_gradient=False):
    """Every dim and dtype that we state is exactly what Paddle gives.

    Autograd gives a gradient the type of a forward value, which may have more unknown dims.
    """
    if output is None or type is NULL_TYPE:
        return True
    if isinstance(output, list):
        elements = type.elements if isinstance(type, Vector) else ()
        return len(output) == len(elements) and all(
            map(partial(agrees, is_gradient=is_gradient), output, elements)
        )
    if not isinstance(type, ShapedType):
        return not isinstance(type, Vector)
    if output.dtype and ELEMENT_TYPES[output.dtype] != type.dtype:
        return False
    return output.dims is None or (
        len(output.dims) == len(type.dims)
        and all(
            a == b or a < 0 or (b < 0 and is_gradient) for a, b in zip(output.dims, type.dims, strict=True)
        )
    )


def withheld(output, type):
    """What Paddle knows of a result and we do not state."""
    if isinstance(type, Vector):
        outputs = output if isinstance(output, list) else [None] * len(type.elements)
        return set().union(*map(withheld, outputs, type.elements))
    if not isinstance(type, ShapedType):
        return set()
    dtype, dims = (output.dtype, output.dims) if output else (None, None)
    lacks_dims = dims is None or any(ours < 0 <= theirs for ours, theirs in zip(dims, type.dims, strict=True))
    return {what for what, lacks in (("dtype", dtype is None), ("dims", lacks_dims)) if lacks}


def is_plain(facts, signature):
    """Releases differ on empty tensors, and it takes `analysis.values` to read a computed constant."""
    data = [type for port, type in zip(signature.operands, facts.operands, strict=False) if not port.constant]
    tensors = chain(
        *(type.elements if isinstance(type, Vector) else [type] for type in [*data, *facts.results[:1]])
    )
    constants = (c for port, c in zip(signature.operands, facts.constants, strict=False) if port.constant)
    return not any(0 in type.dims for type in tensors if isinstance(type, ShapedType)) and not any(
        each is None or (isinstance(each, tuple) and None in each) for each in constants
    )


def states_something(output):
    if isinstance(output, list):
        return any(map(states_something, output))
    return output is not None and (output.dtype is not None or output.dims is not None)


class Comparison:
    def __init__(self, paddle, release, trials=TRIALS, only=()):
        self.disagreements = defaultdict(list)  # by op
        self.withheld = {}  # an example for each op and part of its types
        self.stated = set()  # those that were complete in some trial
        self.answered = defaultdict(set)  # the ops for which each function stated something
        self._release = next(each for each in RELEASES if release.startswith(each.name))
        self._seen = set()
        self._doomed = []  # what Paddle built, though we find a conflict
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "trials.jsonl")
            paddle.run("write_shape_cases.py", path, trials, *only)
            records = [json.loads(line) for line in path.read_bytes().splitlines()]
        built = {record["case"] for record in records if "program" in record}
        self.refused = {
            record["case"]: record["refusal"] for record in records if record["case"] not in built
        }
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            for record in records:
                if "program" in record:
                    self._compare_program(record["program"], f"{record['case']} #{record['trial']}")
        for verdict in judge(paddle, release, self._doomed):
            takes_empty = re.search(r"[<x]0x.* -> ", verdict.edit.change)  # so an empty result is no nonsense
            if verdict.outcome == "ok" or (takes_empty and not verdict.failed):
                self.disagreements[verdict.edit.op].append(
                    f"{verdict.edit.model}, which runs: {verdict.edit.change}"
                )

    def _compare_program(self, text, trial):
        for op in pirls.loads(text, from_paddle=self._release.name)._model.program.walk():
            signature = catalog.lookup(op.name, self._release)
            if signature and function_of(signature) and (facts := facts_of(op)) not in self._seen:
                self._seen.add(facts)
                try:
                    infer(facts, signature)
                except Conflict as conflict:
                    self._doomed.append(
                        Edit(trial, op.name, f"{describe(facts)}\n    ours: {conflict}", text)
                    )
                    return
                if fault := self._fault(facts, signature):
                    self.disagreements[op.name].append(f"{trial}: {describe(facts)}\n    ours: {fault}")

    def _fault(self, facts, signature):
        try:
            outputs = outputs_of(facts, signature)
        except Exception as error:
            return repr(error)
        if any(map(states_something, outputs)):
            self.answered[function_of(signature)].add(facts.name)
        agree = partial(agrees, is_gradient="_grad" in facts.name)
        if not all(map(agree, outputs, facts.results)):
            return repr(outputs)
        if is_plain(facts, signature):
            padded = chain(outputs, repeat(None))
            for index, (output, type) in enumerate(zip(padded, facts.results, strict=False)):
                lacking = withheld(output, type)
                for what in ("dtype", "dims"):
                    key = (facts.name.removeprefix("pd_op."), f"later {what}" if index else what)
                    if what in lacking:
                        self.withheld[key] = f"{describe(facts)}\n    ours: {outputs}"
                    elif isinstance(type, ShapedType | Vector):
                        self.stated.add(key)
        return None

    def vagueness(self):
        """Where Paddle knows more than we state, and `unstated.py` has no excuse."""
        excused = NEVER_STATED | (PARTLY_STATED & self.stated)
        return "\n".join(f"{key}: {shown}" for key, shown in self.withheld.items() if key not in excused)

    def report(self):
        return "\n".join(
            f"{name} ({len(faults)})\n  " + "\n  ".join(faults[:2])
            for name, faults in self.disagreements.items()
        )

    def unexercised(self):
        functions = set(all_functions().values()) - set(self.answered)
        return sorted(f"{each.__module__.rpartition('.')[2]}.{each.__name__}" for each in functions)


def describe(facts):
    operands = (
        f"{type}" if constant is None else f"{type}={constant}"
        for type, constant in zip(facts.operands, facts.constants, strict=True)
    )
    attributes = {name: value.plain() for name, value in facts.attributes.items() if name != "stop_gradient"}
    return f"({', '.join(operands)}) {attributes} -> {', '.join(map(str, facts.results))}"


@pytest.fixture(scope="module")
def comparison(paddle):
    return cache(lambda release: Comparison(paddle(release), release))


on_both_releases = pytest.mark.parametrize(
    "version", [pytest.param(each, marks=pytest.mark.xdist_group(each)) for each in (OLDEST, NEWEST)]
)


@on_both_releases
def test_shape_functions_agree_with_paddle(comparison, version):
    assert comparison(version).answered
    if report := comparison(version).report():
        pytest.fail(report, pytrace=False)


@on_both_releases
def test_shape_functions_state_what_paddle_knows(comparison, version):
    if report := comparison(version).vagueness():
        pytest.fail(report, pytrace=False)


@pytest.mark.xdist_group(NEWEST)
def test_every_function_is_exercised(comparison):
    assert comparison(NEWEST).unexercised() == []


@pytest.mark.xdist_group(NEWEST)
def test_paddle_builds_every_case_at_least_once(comparison):
    assert comparison(NEWEST).refused == {}


def main():
    parser = argparse.ArgumentParser(description="Compare shape functions with Paddle's.")
    parser.add_argument("only", nargs="*", help="FAMILY or FAMILY.CASE")
    parser.add_argument("--paddle", nargs="+", default=[NEWEST])
    parser.add_argument("--trials", type=int, default=TRIALS)
    options = parser.parse_args()
    failed = False
    for release in options.paddle:
        paddle = Paddle(executable(PADDLE_ENVS / release, "python"))
        found = Comparison(paddle, release, options.trials, options.only)
        ops = set().union(*found.answered.values())
        print(f"== {release}: {len(ops)} ops compared, {len(found.disagreements)} disagree\n{found.report()}")
        if release == NEWEST:
            for case, refusal in found.refused.items():
                print(f"never built: {case}: {' '.join(refusal.split())[-250:]}")
            print("not exercised:", *found.unexercised())
        if vagueness := found.vagueness():
            print(f"Paddle knows more:\n{vagueness}")
        failed |= bool(found.disagreements or vagueness)
    sys.exit(failed)


if __name__ == "__main__":
    main()
