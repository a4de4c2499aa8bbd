"""Ops with equal facts share work, and that hides nothing from a rule that sees the op."""

from itertools import permutations

import pytest

from pirls.dialects import catalog
from pirls.dialects.compat.changes import change_of
from pirls.dialects.releases import RELEASES
from pirls.lint.rules.compatibility import _may_differ
from pirls.lint.rules.known_failures import KNOWN_FAILURE
from tests.lint.written import OPTIONS, found, given, op


@pytest.mark.parametrize(
    "stage", ["checker.check_regions", "deployment.check_running", "deployment.check_compatibility"]
)
def test_a_rule_may_tell_apart_ops_with_equal_facts(stage, monkeypatch):
    def repeated_relu(op, *releases):
        if op.name == "pd_op.relu" and op.operands[0].op.name == "pd_op.relu":
            yield KNOWN_FAILURE.at(op, "this repeats the op before it")

    monkeypatch.setattr(f"pirls.lint.{stage}", repeated_relu)
    lines = given("%0:2xf32"), op("relu", "%1:2xf32", "%0:2xf32"), op("relu", "%2:2xf32", "%1:2xf32")
    assert "3 warning known-failure" in found(*lines, options=OPTIONS._replace(paddle=RELEASES[0]))


def test_every_op_that_is_written_differently_is_checked_for_compatibility():
    for source, target in permutations(RELEASES, 2):
        skipped = [name for name in catalog.op_names(source) if not _may_differ(name, source, target)]
        assert [
            name for name in skipped if name.startswith("pd_op.") and change_of(name, source, target)
        ] == []
