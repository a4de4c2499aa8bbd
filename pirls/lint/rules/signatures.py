"""Ops that do not fit their signatures."""

from collections.abc import Iterator

from pirls.dialects.op_table import OpTable
from pirls.lint.facts import Facts
from pirls.lint.rule import Flaw


def check_signature(facts: Facts, table: OpTable) -> Iterator[Flaw]:
    yield from ()
