"""What a target declares agrees with Paddle 3, and what it keeps out does not.

`PIRLS_CASES=REGEX` chooses ops, pairs (as in `conv>bias`) and restrictions, and `-k` chooses targets.
`PIRLS_DRAWS=N` draws N times as many models, and `PIRLS_PACK=1` runs each alone.
"""

import os
from contextlib import closing
from itertools import product

import pytest

from tests.targets.claims import DECLARING, OTHER_OPSETS
from tests.targets.drawing import CHOSEN, drawn_forms
from tests.targets.pairing import drawn_pairs
from tests.targets.restrictions import rows_for, shared_restrictions, witnesses
from tests.targets.trials import Trials

pytestmark = pytest.mark.xdist_group("declared")


class GoesWrong(Exception):
    pass


@pytest.fixture(scope="module")
def trials(tmp_path_factory):
    with closing(Trials(tmp_path_factory.mktemp("declared"))) as shared:
        yield shared


@pytest.mark.parametrize(
    ("target", "kind"), [*product(DECLARING, ["forms", "pairs"]), *product(OTHER_OPSETS, ["forms"])]
)
def test_what_is_declared_agrees_with_paddle_3(trials, target, kind):
    tried = dict((drawn_forms if kind == "forms" else drawn_pairs)(target).tried)
    accepted = trials.accepted([*tried])
    lines = [*trials.faults(accepted, target)]
    shown = set().union(*map(tried.get, accepted))
    for (model, claims), outputs in zip(tried.items(), trials.expected([*tried]), strict=True):
        if unshown := sorted(map(str, claims - shown)):
            lines.append(
                f"{model.key} | Paddle 3 rejects it, so nothing shows {unshown} | {outputs.splitlines()[0]}"
            )
    if lines:
        pytest.fail("\n".join(lines), pytrace=False)


def restrictions():
    for group in shared_restrictions():
        name, rows = group[0][1].name, [row for each in group for row in rows_for(*each)]
        marks = [pytest.mark.xfail(strict=True, raises=GoesWrong, reason="the runtime gets it wrong")]
        marks += [pytest.mark.skip(reason=row.why_unshown) for row in rows if row.why_unshown]
        if any(row.is_on_arm for row in rows) != ("PIRLS_ENGINE_LITE" in os.environ):
            marks.append(pytest.mark.skip(reason="it shows on another processor"))
        if CHOSEN.search(name):
            yield pytest.param(group, marks=marks, id=f"{'+'.join(target for target, _ in group)}-{name}")


@pytest.mark.parametrize("group", [*restrictions()])
def test_lifted_restriction_agrees_with_paddle_3(trials, group):
    """One that passes is stale, or needs a `witness` in tests/targets/faults/."""
    is_tried = False
    for target, restriction in group:
        support, batches = witnesses(target, restriction)
        for accepted in map(trials.accepted, batches):
            is_tried |= bool(accepted)
            if why := trials.first_fault(accepted, target, support):
                raise GoesWrong(why)
    assert is_tried, "no model has a form that only this keeps out: add a `witness` in tests/targets/faults/"
