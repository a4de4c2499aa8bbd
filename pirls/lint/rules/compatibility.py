"""Ops that the target release would reject or misread, in a program that another release wrote."""

from collections.abc import Iterator

from pirls.dialects.loading import rejection
from pirls.dialects.porting import obstacles
from pirls.dialects.releases import Release
from pirls.ir.findings import Problem
from pirls.ir.operations import Operation
from pirls.lint.rule import Rule

INCOMPATIBLE_OP = Rule(
    "incompatible-op",
    "error",
    "The release named by `--paddle` would reject or misread an op as this program writes it.",
)


def check_compatibility(op: Operation, source: Release, target: Release) -> Iterator[Problem]:
    paddle = f"Paddle {target.name}"
    obstacle = next(obstacles(op, source, target), None)
    if obstacle:
        yield INCOMPATIBLE_OP.at(
            op, f"`{op.name}` {obstacle.reason}; export the model with {paddle}", obstacle.part
        )
    elif found := rejection(op.name, source, target):
        message = f'`{op.name}` {found[0]} in {paddle}, which fails with "{found[1]}"'
        yield INCOMPATIBLE_OP.at(op, f"{message}; run `pirls convert --paddle {target.name}`")
