import pytest

from pirls.base.findings import Error
from pirls.dialects.op_table import op_table
from pirls.dialects.registry import ATTRIBUTES_BY_ID, TYPES_BY_ID
from pirls.dialects.releases import NEWEST
from pirls.ide.description import as_plain_text
from pirls.ide.explanation import explain
from pirls.lint.rule import all_rules


def explained(name):
    return as_plain_text(explain(name, op_table(NEWEST)))


def test_every_rule_and_id_is_explained():
    for name, thing in [*all_rules().items(), *TYPES_BY_ID.items(), *ATTRIBUTES_BY_ID.items()]:
        assert thing.explanation in explained(name)


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("conv2d", "pd_op.conv2d(input: tensor, filter: tensor)"),
        ("pd_op.conv2d", "pd_op.conv2d(input: tensor, filter: tensor)"),
        ("1.conv2d", "pd_op.conv2d(input: tensor, filter: tensor)"),
        ("slice", "See also `builtin.slice`"),
        ("yield", "Ends a region"),
        ("t_dtensor", "`0.t_dtensor`"),
        ("custom_op.mine", "A user's C++ op"),
    ],
)
def test_spellings(name, expected):
    assert expected in explained(name)


@pytest.mark.parametrize(
    ("name", "meant"),
    [("pd_op.cnv2d", "pd_op.conv2d"), ("syntax_error", "syntax-error"), ("1.t_f32", "0.t_f32")],
)
def test_did_you_mean(name, meant):
    with pytest.raises(Error, match=f"did you mean `{meant}`"):
        explained(name)


def test_the_command(pirls):
    assert "As in Paddle 3.0." in pirls("explain", "relu", "--paddle", "3.0")[1]
    assert pirls("explain", "0.a_i32")[1].startswith("32-bit integer: A signed integer.\n")
    assert pirls("explain", "qqqq") == (2, "", "error: `qqqq` is no rule, op, type id or attribute id\n")
