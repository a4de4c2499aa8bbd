"""What `python dev.py fuzz` does, on fixed inputs. They are large enough to hang a slow algorithm."""

from random import Random

import pytest

from dev import ROOT
from pirls.documents.document import Document
from tools.fuzz.targets import TARGETS, program

MODEL = (ROOT / "examples/model.json").read_text()
MILLION = 10**6
DIGITS = "9" * 10_000


def op(attribute="1", type="f32"):
    return f'{{\n(%0) = "test.op" () {{a:{attribute}}} : () -> {type}\n}}\n'


REFUSED = {
    "nested lists": (op("[" * MILLION + "]" * MILLION), "nested more than 64 deep"),
    "nested types": (op(type="vec[" * MILLION), "nested more than 64 deep"),
    "nested JSON": ('{"base_code":' + "[" * MILLION + "]" * MILLION + "}", "nested more than 600 deep"),
    "long integer": (op(DIGITS), "does not fit in a 64-bit integer"),
    "long dim": (op(type=f"tensor<{DIGITS}xf32>"), "does not fit in a 64-bit integer"),
    "long dim in JSON": (MODEL.replace("[-1,4]", f"[-1,{DIGITS}]"), "too many digits"),
    "digits that are no number": (op(f"[{DIGITS * 20}_]"), "expected"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_is_past_a_limit_is_refused(name):
    text, cause = REFUSED[name]
    assert cause in Document(text).source.errors()[0].message


@pytest.mark.parametrize(
    "use",
    [
        '"pd_op.split_with_num" (%0, %1) {num:1000000000} : (T, tensor<1xi32>)',
        '"pd_op.unbind" (%0) {axis:0} : (T)',
        '"pd_op.unstack" (%0) {axis:0,num:1000000000} : (T)',
    ],
)
def test_a_billion_parts_are_not_listed(use):
    text = f"""{{
    (%0) = "pd_op.data" () {{dtype:float32,name:"x",place:Place(cpu),shape:[1000000000]}} : () -> T
    (%1) = "pd_op.full" () {{dtype:int32,place:Place(cpu),shape:[1],value:0}} : () -> tensor<1xi32>
    (%2) = {use} -> vec[tensor<1xf32>]
}}""".replace("T", "tensor<1000000000xf32>")
    assert [found for found in Document(text).diagnostics() if found.severity == "error"] == []
    program(text.encode())


@pytest.mark.parametrize("name", TARGETS)
def test_mutated_seeds_raise_nothing(name):
    target, chance = TARGETS[name], Random(0)
    for seed in chance.choices(list(target.seeds()), k=20):
        target.run(target.mutation(seed, chance) if target.mutation else seed[: chance.randrange(len(seed))])
