"""What an op's traits and in-place pairs demand of its types."""

from collections.abc import Iterator

from pirls.dialects.signatures import Signature
from pirls.lint.facts import Facts
from pirls.lint.rule import Flaw


def check_traits(facts: Facts, signature: Signature) -> Iterator[Flaw]:
    yield from ()
