"""Regions, their terminators, and stacks."""

from collections.abc import Iterator

from pirls.ir.findings import Problem
from pirls.ir.operations import Operation


def check_regions(op: Operation) -> Iterator[Problem]:
    yield from ()
