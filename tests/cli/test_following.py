"""`passes --follow`, on logs that Paddle printed and on small ones with one kind of rewrite each."""

import json

import pytest

from dev import ROOT
from pirls.base.spans import Span
from pirls.documents.document import Document
from pirls.documents.logs.history import history_of, op_on_line
from pirls.documents.logs.telling import tell

PREDICTOR = ROOT / "tests/data/logs/predictor.log"
FUSION = "matmul_add_act_fuse_pass"


def places(*pairs):
    return [{"name": name, "line": line} for name, line in pairs]


@pytest.mark.parametrize("line", [13, 30, 250])
def test_a_fused_op_and_its_parts_have_one_history(pirls, line):
    status, out, _ = pirls("passes", str(PREDICTOR), "--follow", str(line), "--output-format", "json")
    assert status == 0
    assert json.loads(out) == [
        {
            "pass": FUSION,
            "before": places(("pd_op.matmul", 13), ("pd_op.add", 14), ("pd_op.relu", 15)),
            "after": places(("pd_op.fc", 30)),
        },
        {
            "pass": "lowering",
            "before": places(("pd_op.fc", 187)),
            "after": places(("fc(phi_kernel)", 204)),
        },
    ]


def test_the_fusion_next_to_it_has_its_own_parts(pirls):
    assert pirls("passes", "-", "--follow", "249", input=PREDICTOR.read_bytes())[1].splitlines()[:5] == [
        f"   1  `{FUSION}` made `fc` from `matmul` and `add`",
        "      - <stdin>:11 pd_op.matmul",
        "      - <stdin>:12 pd_op.add",
        "      + <stdin>:29 pd_op.fc",
        "   -  lowering, which the log does not announce, lowered `fc`",
    ]


@pytest.mark.parametrize("line", ["0", "-3", "2", "9999"])
def test_a_line_without_an_op_is_refused(pirls, line):
    status, _, err = pirls("passes", str(PREDICTOR), f"--follow={line}")
    assert status == 2
    assert f"has no op on line {line}" in err


def test_a_brief_diff(pirls):
    out = pirls("passes", str(PREDICTOR), "--diff", "1", "--style", "brief")[1]
    assert "= fc(x, linear_0.w_0, linear_0.b_0) : [N, 4]" in out
    assert "--style is for --diff" in pirls("passes", str(PREDICTOR), "--style", "brief")[2]


def dump(title, ops):
    """Each op is `result name operands attributes`, and the last one's result is fetched."""
    rows = ['(%x) = "pd_op.data" () {name:"x"} : () -> tensor<2xf32>']
    for op in [*ops, f"out fetch {ops[-1].split()[0]}"]:
        result, name, operands, *attributes = op.split()
        used, types = (", ".join(form.format(v) for v in operands) for form in ("%{}", "tensor<2xf32>"))
        rows.append(
            f'(%{result}) = "pd_op.{name}" ({used}) {{{",".join(attributes)}}} : ({types}) -> tensor<2xf32>'
        )
    return f"{title}\n{{\n" + "".join(f"    {row}\n" for row in rows) + "}\n"


def told(document, name):
    """The history of the first op of that name."""
    line = next(n for n, text in enumerate(document.source.lines) if f'"pd_op.{name}"' in text)
    history, op = history_of(document), op_on_line(document, line)
    return [tell(step, str) for step in (*history.earlier(op), *history.later(op))]


@pytest.mark.parametrize(
    ("before", "after", "name", "expected"),
    [
        (["a sin x", "b cos a"], ["b cos x"], "sin", ["p removed sin"]),
        (["a sin x", "b cos a"], ["b cos x"], "cos", []),
        (["b cos x"], ["a sin x", "b cos a"], "sin", ["p added sin"]),
        (["a elu x alpha:1"], ["a elu x alpha:2"], "elu", ["p changed elu: alpha"]),
        (
            ["a silu x"],
            ["s sigmoid x", "a multiply xs"],
            "sigmoid",
            ["p made sigmoid and multiply from silu"],
        ),
        (["a fc x act:0", "b relu a"], ["a fc x act:1"], "relu", ["p made fc from fc and relu"]),
        (["a sin x", "b sin x", "c add ab"], ["a sin x", "c add aa"], "sin", ["p made sin from sin (2×)"]),
    ],
)
def test_each_kind_of_rewrite(before, after, name, expected):
    assert told(Document(dump("IR before p", before) + dump("IR after p", after)), name) == expected


def test_an_op_is_not_followed_into_another_program():
    first, second = ["a sin x", "b cos a", "c tan b"], ["a exp x", "b log a", "c abs b"]
    assert told(Document(dump("One program:", first) + dump("Another program:", second)), "sin") == []


def test_an_empty_program_is_no_ancestor():
    document = Document("Startup program:\n{\n}\n" + dump("Main program:", ["a sin x"]))
    assert len(document.source.programs) == 2
    assert told(document, "sin") == []


def test_an_edit_changes_the_history():
    document = Document(dump("IR before p", ["a elu x alpha:1"]) + dump("IR after p", ["a elu x alpha:2"]))
    assert told(document, "elu")
    column = document.source.lines[9].index("alpha:2") + len("alpha:")
    document.edit(Span(9, column, 9, column + 1), "1")
    assert told(document, "elu") == []


def test_the_executors_trace_of_an_op_is_no_program():
    op = '(%0) = "relu(phi_kernel)" (%1) {op_name:"pd_op.relu"} : (cpu_tensor<2xf32>) -> cpu_tensor<2xf32>'
    trace = "".join(f"I0101 00:00:00.000001 1 interpreter_util.cc:1] {t}\n" for t in ("-----", op, "Value"))
    assert [found.rule for found in Document(trace).diagnostics()] == ["no-program"]
    assert len(Document(trace + dump("IR before p", ["a sin x"]) + trace).source.programs) == 1
