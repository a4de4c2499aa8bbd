"""Of the ops tried, those that pirls says have changed are those on which real Paddles disagree."""

import json

from pirls.dialects.compat.behavior import changed_behaviors
from pirls.dialects.releases import release_named
from pirls.documents.document import Document
from tests.lint.written import given, op, text_of

OLD, NEW = "3.0.0", "3.3.1"


def is_reported(name):
    x = "%0:1x1x4xf32"
    line = op(name, "%1:1x1x1xf32", x, 'align_corners:false,align_mode:0,mode:"nearest"')
    [program] = Document(text_of(given(x), line)).source.programs
    return any(changed_behaviors(program.block.ops[-1], release_named(OLD), release_named(NEW)))


def test_the_reported_ops_are_those_that_differ(paddle):
    old, new = (json.loads(paddle(each).run("boundary_values.py").splitlines()[-1]) for each in (OLD, NEW))
    differing = {name for name in old if old[name] != new[name]}
    assert differing == set(filter(is_reported, old)) != set(old)
