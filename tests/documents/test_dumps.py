import pytest

from pirls.base.findings import Error
from pirls.base.spans import Span
from pirls.documents.document import Document
from pirls.documents.logs.contents import choose, dumps_of, op_count, runs_of
from pirls.ide.pass_diffs import lenses


def program(ops):
    return "{\n" + "".join(f'    (%{n}) = "x.op{n}" () {{}} : () -> tensor<b>\n' for n in range(ops)) + "}\n"


def banner(moment, name, on="builtin.module"):
    return f"===---===\n    IRPrinting on {on} {moment} {name} pass\n===---===\n"


def before(name, ops, **where):
    return banner("before", name, **where) + program(ops)


def after(name, ops, **where):
    return banner("after", name, **where) + program(ops)


def executed(name, *ops):
    lines = "".join(f"    (%{n}) = {op} : () -> tensor<b>\n" for n, op in enumerate(ops))
    return f"IR {name} -----\n{{\n{lines}}}\n"


PLAIN = '"x.a" () {}'
LOWERED = '"a(phi_kernel)" () {kernel_key:<backend:CPU>}'
SCRATCH = '"x.output" () {output_name:"constant_folding@_170"}'
X, Y = (f'"pd_op.data" () {{name:"{name}"}}' for name in "xy")
FIRST, SECOND = (f'"x.a" [id:{number}] () {{}}' for number in (1, 2))


def start(name):
    return f"\x1b[1m\x1b[35m--- Running PIR pass [{name}]\x1b[0m\n"


LOGS = {
    "predictor": (start("a") + before("a", 3) + after("a", 2), [("a", 3, 2)]),
    "statistics": ((before("a", 3) + start("a") + after("a", 2)) * 2, [("a", 3, 2)] * 2),
    "only after": (after("a", 3) + after("b", 2) + after("b", 1), [("a", None, 3), ("b", 3, 2), ("b", 2, 1)]),
    "only before": (before("a", 3) + before("b", 2), [("a", 3, 2), ("b", 2, None)]),
    "crash": (before("a", 3) + after("a", 2) + before("b", 2), [("a", 3, 2), ("b", 2, None)]),
    "cut after a banner": (before("a", 3) + banner("after", "a"), [("a", 3, None)]),
    "cut in a dump": (before("a", 3) + after("a", 2).removesuffix("}\n"), [("a", 3, None)]),
    "no dumps": (start("a") + start("a"), [("a", None, None)] * 2),
    "an unseen pass hides the state": (
        start("a") + after("a", 3) + start("b") + start("c") + after("c", 1),
        [("a", None, 3), ("b", None, None), ("c", None, 1)],
    ),
    "on another op": (
        before("a", 3) + after("a", 2) + before("a", 2, on="pd_op.if") + after("a", 1, on="pd_op.if"),
        [("a", 3, 2), ("a on pd_op.if", 2, 1)],
    ),
    "one inside another": (
        before("fold", 4)
        + f"IR before lowering = {program(1)}IR after lowering = {program(2)}"
        + after("fold", 3),
        [("fold", 4, 3), ("lowering", 1, 2)],
    ),
    "executor": (
        f"IR before lowering = {program(1)}IR after lowering = {program(2)}"
        f"IR After inplace -----\n{program(3)}",
        [("lowering", 1, 2), ("inplace", 2, 3)],
    ),
    "constant folding": (
        before("fold", 4)
        + executed("before lowering", PLAIN, SCRATCH)
        + executed("after lowering", LOWERED, SCRATCH)
        + after("fold", 3),
        [("fold", 4, 3)],
    ),
    "a model that keeps a folded constant": (executed("After a", X, SCRATCH), [("a", None, 2)]),
    "the passes start over": (
        (executed("After a", PLAIN) + executed("After b", PLAIN)) * 2,
        [("a", None, 1), ("b", 1, 1)] * 2,
    ),
    "a pass manager repeats a pass": (
        after("a", 3) + after("b", 2) + after("a", 1),
        [("a", None, 3), ("b", 3, 2), ("a", 2, 1)],
    ),
    **{
        name: (executed("After a", one) + executed("After b", other), [("a", None, 1), ("b", count, 1)])
        for name, one, other, count in [
            ("no longer lowered", LOWERED, PLAIN, None),
            ("now lowered", FIRST, LOWERED.replace(" ()", " [id:2] ()"), 1),
            ("other inputs", X, Y, None),
            ("other ids", FIRST, SECOND, None),
            ("same ids", FIRST, FIRST, 1),
        ]
    },
    "only before, of two programs": (
        executed("before a", X) + executed("before b", Y),
        [("a", 1, None), ("b", 1, None)],
    ),
    "prose": (f"Here is the IR after my change:\n{program(1)}", []),
}


@pytest.mark.parametrize("prefix", ["", "41: "])
@pytest.mark.parametrize("case", LOGS)
def test_runs(case, prefix):
    text, expected = LOGS[case]
    runs = runs_of(Document("".join(prefix + line for line in text.splitlines(True))).source)
    sizes = [
        (run.title, *(dump and op_count(dump.program) for dump in (run.before, run.after))) for run in runs
    ]
    assert sizes == expected


def test_titles():
    text = f"ForwardProgram is :\n```\n{program(1)}```\n{program(1)}{before('a', 1)}"
    text += f"IR after lowering = {program(1)}"
    titles = [dump.title for dump in dumps_of(Document(text).source)]
    assert titles == ["ForwardProgram is", "", "before a", "IR after lowering"]


CHOICES = start("unseen") + before("a", 4) + after("a", 3) + after("b", 2) + after("b", 1)


@pytest.mark.parametrize(("selector", "ops"), [("1", 4), ("4", 1), ("a", 3)])
def test_choosing(selector, ops):
    assert op_count(choose(Document(CHOICES), "x.log", selector)) == ops


@pytest.mark.parametrize(
    ("selector", "message", "listed"),
    [
        (None, "holds 4 programs", "1234"),
        ("b", "has 2 dumps after b", "34"),
        ("0", "has no program 0", "1234"),
        ("c", "has no pass c", "1234"),
        ("unseen", "has no dump after unseen", "1234"),
    ],
)
def test_a_failed_choice_lists_the_programs(selector, message, listed):
    with pytest.raises(Error, match=message) as raised:
        choose(Document(CHOICES), "x.log", selector)
    assert [choice.split()[0] for choice in raised.value.choices] == list(listed)


def test_a_comparison_is_kept_until_one_of_its_programs_is_edited():
    document = Document(before("a", 3) + after("a", 3) + before("b", 3) + after("b", 2))
    assert [lens.run for lens in lenses(document)] == [2]
    document.edit(Span(5, 14, 5, 16), "changed")
    assert list(document.differences.values()) == [True]
    assert [lens.run for lens in lenses(document)] == [1, 2]


@pytest.mark.parametrize("title", ["", "BackwardProgram is:\n", "IR before lowering = "])
def test_a_dump_starts_above_its_many_keyword_arguments(title):
    keywords = "".join(f"        %kwarg_middle_{n} {{}}\n" for n in range(30))
    use = '    (%0) = "x.op" (%kwarg_middle_3) {} : (tensor<b>) -> tensor<b>\n'
    document = Document(f"{title}{{\n    ^kw:\n{keywords}{use}}}\n")
    [dump] = dumps_of(document.source)
    assert len(dump.lines) == 34
    assert "undefined-value" not in {found.rule for found in document.diagnostics()}
