"""Ops that the target release would reject or misread, in a program that another release wrote."""

from collections.abc import Iterator

from pirls.base.caches import content_cache
from pirls.dialects import catalog
from pirls.dialects.compat.behavior import changed_behaviors, may_change_behavior
from pirls.dialects.compat.changes import name_in
from pirls.dialects.compat.fit import release_of_op
from pirls.dialects.compat.interpolation import difference_as_loaded, rescaled
from pirls.dialects.compat.loading import rejections
from pirls.dialects.compat.porting import obstacles
from pirls.dialects.releases import Release
from pirls.ir.operations import Operation
from pirls.ir.problems import Part, Problem
from pirls.lint.examples import checked_for
from pirls.lint.rule import Rule

INCOMPATIBLE_OP = Rule(
    "incompatible-op",
    "error",
    "The target release would fail on an op as this program writes it. That release is set by `--paddle` or "
    "the setting `paddle`. Each cause is reported once, with a count and the message that Paddle gives. "
    "`pirls convert --paddle` cures most. What a newer Paddle upgrades as it loads is not reported.",
    failing=checked_for("3.0", "leaky_relu", "negative_slope:0.5"),
    passing=checked_for("3.3", "leaky_relu", "negative_slope:0.5"),
)
MISREAD_OP = Rule(
    "misread-op",
    "warning",
    "The target release would accept an op, but may compute something else. It ignores an attribute that "
    "it does not know, or the op itself changed. Converting cures only the `scale` of most interpolations, "
    "so otherwise compare the outputs.",
    failing=checked_for("3.0", "repeat_interleave", "axis:0,output_size:2,repeats:1"),
    passing=checked_for("3.0", "repeat_interleave", "axis:0,output_size:-1,repeats:1"),
)

_COMPARE = "no conversion can cure that, so compare the outputs"


@content_cache(4096)
def _may_differ(name: str, source: Release, target: Release) -> bool:
    if not name.startswith("pd_op."):  # the other dialects are alike in every release, or never load
        return False
    return catalog.varies(name) or may_change_behavior(name) or name_in(name, source, target) != name


def check_compatibility(op: Operation, source: Release, target: Release) -> Iterator[Problem]:
    if not _may_differ(op.name, source, target):
        return
    paddle = f"Paddle {target.name}"
    command = f"pirls convert --paddle {target.name} MODEL -o NEW.json"
    source = release_of_op(op, source)
    obstacle = next(obstacles(op, source, target), None)
    if found := rejections(op, source, target):
        differences = " and ".join(each.difference for each in found)
        fault = f"{differences} in {paddle}"
        cure = f"it is written for {source.name}, so run `{command}`"
        if obstacle:
            reason = "" if obstacle.reason == fault else f" (the op {obstacle.reason})"
            cure = f"no conversion can cure that{reason}, so run it on {source.name} or export it again"
        message = f'`{op.name}` {fault}, which fails with "{found[0].message}"; {cure}'
        yield INCOMPATIBLE_OP.at(op, message, found[0].part)
    elif obstacle:
        yield MISREAD_OP.at(op, f"`{op.name}` {obstacle.reason}; {_COMPARE}", obstacle.part)
    else:
        for behavior in changed_behaviors(op, source, target):
            yield MISREAD_OP.at(op, f"`{op.name}` {behavior}; {_COMPARE}")
        if difference := difference_as_loaded(op, source, target):
            converted = rescaled(op, source, target)
            cure = f"run `{command}`, which keeps the result"
            if converted and converted.difference:
                cure = f"`{command}` comes as close as any scale can, so compare the outputs"
            yield MISREAD_OP.at(op, f"`{op.name}` {difference}; {cure}", Part("attribute", "scale"))
