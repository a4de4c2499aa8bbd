"""Nothing is declared that no model tries. tests/oracle/test_declared.py runs those models."""

import re

import pytest

from pirls.dialects.releases import RELEASES
from pirls.targets.known import TARGETS
from pirls.targets.target import support_of
from tests.targets.claims import DECLARING, signature_of
from tests.targets.drawing import drawn_forms
from tests.targets.pairing import drawn_pairs
from tests.targets.restrictions import all_rows, restrictions_of

pytestmark = pytest.mark.parametrize("target", DECLARING)


def test_each_declared_form_is_in_a_model(target):
    assert not (missed := drawn_forms(target, is_thorough=False).missed), "; ".join(map(str, missed))


def test_each_declared_pair_meets_in_a_model(target):
    assert not (missed := drawn_pairs(target, is_thorough=False).missed), "; ".join(missed)


def test_each_attribute_has_a_domain(target):
    """Else the op is refused whenever a file has that attribute. Its types tell of a few."""
    lacking = {
        f"{op} {spec.name}"
        for table in support_of(TARGETS[target]).forms
        for op, takes in table.taken.items()
        for release in RELEASES
        for spec in signature_of(op, release).attributes
        if spec.name not in (*takes.domains, "dtype", "name", "place")
    }
    assert sorted(lacking) == []


def test_each_row_of_faults_names_a_restriction(target):
    names = "\n".join(restriction.name for restriction in restrictions_of(target))
    patterns = [row.pattern for row in all_rows() if row.target == target]
    assert [pattern for pattern in patterns if not re.search(pattern, names, re.MULTILINE)] == []
