from random import Random

import pytest

from pirls.base.spans import Span
from pirls.documents.document import Document
from pirls.documents.fixing import fixed
from tests.lint.written import OPTIONS, found, given, op, text_of

C, CS, X, WIDE, INT = VALUES = "%c:b", "%cs:2xb", "%x:2x3xf32", "%wide:4x3xf32", "%int:2x3xi64"
VECTOR = "%v:vec[tensor<b>]"
GIVEN = [*map(given, (*VALUES, VECTOR))]  # so that the op under test is on line 7


def yields(*values):
    return "    " + op("cf.yield", "", " ".join(values))


def branches(then, otherwise, result="2x3xf32", condition="%c"):
    head = f'(%r) = "pd_op.if" ({condition}) {{}} -> tensor<{result}> {{'
    return [head, *then, "} else {", *otherwise, "}"]


def loop(*body, condition="%c", start="%x", arguments="%arg_0"):
    return [f'(%r) = "pd_op.while" (cond={condition}, inputs={start}) {{', f"^{arguments}", *body, "}"]


def pylayer(*body):
    return ['(%r) = "pd_op.pylayer" (%x) {backward_function_id:9} -> tensor<2x3xf32> {', *body, "}"]


RELU = "    " + op("relu", "%y:2x3xf32", X)
PLACEHOLDER = op("full", "%p:-1x8xf32", "", "dtype:float32,place:Place(cpu),shape:[],value:0")
NUMBER = op("full", "%p:i64", "", "dtype:int64,place:Place(cpu),shape:[],value:0")


@pytest.mark.parametrize(
    ("lines", "findings"),
    [
        (branches([yields(X)], [yields(X)]), []),
        (branches([yields(X)], [yields(WIDE)], "-1x3xf32"), []),
        (['() = "pd_op.if" (%c) {} -> {', RELU, "} else {", "}"], []),
        (branches([yields(X)], [yields(WIDE)]), ["10 error yield-mismatch"]),
        (branches([yields(INT)], [yields(X)]), ["8 error yield-mismatch"]),
        (branches([yields(X, X)], [yields(X)]), ["8 error yield-mismatch"]),
        (branches([yields(WIDE)], [yields(WIDE)]), ["7 error result-type-mismatch"]),
        (branches([yields(X)], []), ["7 error bad-terminator"]),
        (branches([RELU], [yields(X)]), ["7 error bad-terminator"]),
        (branches([yields(X), RELU], [yields(X)]), ["8 error bad-terminator"]),
        (branches([yields(X).replace("yield", "yeild")], [yields(X)]), ["8 error unknown-op"]),
        (branches([yields(X).replace("{}", "{")], [yields(X)]), ["8 error syntax-error"]),
        (branches([yields("%no:2x3xf32")], [yields(X)]), ["8 error undefined-value"]),
        (branches([yields(X)], [yields(X)], condition="%x"), ["7 error bad-condition"]),
        (branches([yields(X)], [yields(X)], condition="%c, %c"), ["7 error bad-condition"]),
        (branches([yields(X)], [yields(X)], condition="%cs"), ["7 warning bad-condition"]),
        (branches([yields(X)], [yields(X)], condition="%v"), []),
        (loop(yields(C, X)), []),
        ([PLACEHOLDER, *loop(yields(C, X), start="%p")], []),
        ([NUMBER, *loop(yields(C, X), start="%p")], []),
        (loop(yields(C, WIDE)), ["9 warning yield-mismatch"]),
        (loop(yields(C, VECTOR)), ["9 error yield-mismatch"]),
        (loop(yields(X)), ["9 error yield-mismatch"]),
        (loop(yields(X, X)), ["9 error bad-condition"]),
        (loop(yields(C, X), condition="%int"), ["7 error bad-condition"]),
        (loop(yields(C, X), arguments="%arg_0, %arg_1"), ["7 error region-mismatch"]),
        (loop(RELU), ["7 error bad-terminator"]),
        (pylayer(yields(X)), []),
        (pylayer(yields()), ["8 error yield-mismatch"]),
        (pylayer(RELU), ["7 error bad-terminator"]),
    ],
)
def test_regions(lines, findings):
    assert found(*GIVEN, *lines) == findings


def test_a_stale_result_of_an_if_is_fixed():
    stale, right = (branches([yields(WIDE)], [yields(WIDE)], type) for type in ("2x3xf32", "4x3xf32"))
    assert fixed(text_of(*GIVEN, *stale), OPTIONS)[0] == text_of(*GIVEN, *right)


INLET, OUTLET = "%in:cf.inlet", "%out:cf.outlet"
CREATE = op("cf.stack_create", f"%s:cf.stack {INLET} {OUTLET}")
PUSH = op("cf.tuple_push", "", f"{INLET} {X}")


def pop(results, source=OUTLET):
    return op("cf.tuple_pop", results, source)


@pytest.mark.parametrize(
    ("lines", "findings"),
    [
        ([PUSH, pop("%p:-1x3xf32")], []),
        ([PUSH], []),
        ([PUSH, pop("%p:2x3xi64")], ["9 error stack-mismatch"]),
        ([PUSH, pop("%p:2x3xf32 %q:b")], ["9 error stack-mismatch"]),
        ([PUSH, pop("%p:2x3xf32", "%s:cf.stack")], ["9 error stack-mismatch"]),
        ([op("cf.tuple_push", "", f"{OUTLET} {X}")], ["8 error stack-mismatch"]),
        ([op("cf.has_elements", "%h:1xb", X)], ["8 error stack-mismatch"]),
        ([pop("%p:2x3xf32")], ["8 warning stack-mismatch"]),
        ([PUSH.replace("{}", "{"), pop("%p:b")], ["8 error syntax-error"]),
    ],
)
def test_stacks(lines, findings):
    assert found(*GIVEN, CREATE, *lines) == findings


@pytest.mark.parametrize("seed", range(20))
def test_findings_follow_edits_to_yields_stacks_and_names(seed):
    random = Random(seed)
    output = op("builtin.shadow_output", "", X, 'output_name:"y"')
    choices = [PUSH, CREATE, RELU, output, pop("%p:2x3xf32"), op("cf.tuple_push", "", f"{INLET} {INT}")]
    choices += [yields(X), yields(INT), yields(C, X), given("%x:b"), given("%twin:b", "x"), given(C)]
    inner = [line.replace("%r", "%inner") for line in branches([yields(X)], [yields(X)])]
    body = [*loop(*inner, yields(C, X)), PUSH, pop("%q:2x3xf32"), output]
    document = Document(text_of(*GIVEN, CREATE, *body), OPTIONS)
    for _ in range(25):
        document.diagnostics()
        line = random.choice([n for n, text in enumerate(document.source.lines) if " : (" in text])
        stop, text = random.choice([(0, "\n"), (0, "\n"), (1, "\n"), (1, "")])
        document.edit(Span(line, 0, line + stop, 0), text and random.choice(choices) + text)
        assert document.diagnostics() == Document("\n".join(document.source.lines), OPTIONS).diagnostics()
