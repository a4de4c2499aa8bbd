"""A comparison in the terms of the brief style, in which constants are part of their users."""

from collections.abc import Iterator

from pirls.diffing.comparison import Changed, Comparison, Difference
from pirls.graph.brief import BriefPrinter, is_bookkeeping, settings
from pirls.ir.operations import Operation


def briefly(comparison: Comparison, before: BriefPrinter, after: BriefPrinter) -> Comparison:
    """The comparison without bookkeeping, or the constants whose change shows in their users' lines."""
    found = {each.after: each.differences for each in comparison.changed}
    replaced = [*found, *comparison.added]
    users = {user for op in replaced if after.inlining.takes(op) for user in after.inlining.shown_ops(op)}
    shown: dict[Operation, list[Difference]] = {}
    for new, old in comparison.partners.items():
        if new in found or new in users:
            shown[new] = [*_differences(Changed(old, new, found.get(new, [])), before, after)]
    added = {*comparison.added}

    def shows_elsewhere(op: Operation) -> bool:
        users = after.inlining.shown_ops(op)
        return users != [op] and all(user in added or _has_new_operand(shown.get(user, [])) for user in users)

    return comparison._replace(
        removed=[op for op in comparison.removed if not before.inlining.takes(op)],
        added=[op for op in comparison.added if not after.inlining.takes(op)],
        changed=[
            Changed(comparison.partners[op], op, differences)
            for op, differences in shown.items()
            if differences and not shows_elsewhere(op)
        ],
    )


def _has_new_operand(differences: list[Difference]) -> bool:
    return any(each.kind == "spelled" and each.key.startswith("operand") for each in differences)


def _differences(changed: Changed, before: BriefPrinter, after: BriefPrinter) -> Iterator[Difference]:
    old, new, differences = changed
    rewired = {each.key for each in differences if each.kind == "operand"}
    for index, (was, now) in enumerate(zip(old.operands, new.operands, strict=False)):
        texts = before.operand(was), after.operand(now)
        is_inside = (was and before.inlining.is_inside(was)) or (now and after.inlining.is_inside(now))
        if texts[0] != texts[1] and (index in rewired or is_inside):
            rewired.discard(index)
            yield Difference("spelled", f"operand {index + 1}", *texts)
    stated = {*settings(old, before.table), *settings(new, after.table)}
    for each in differences:
        if each.kind == "attribute":  # an absent one is no change from its default
            is_shown = not is_bookkeeping(each.key) and (each.key in stated or (each.before and each.after))
        else:
            is_shown = each.kind != "operand" or each.key in rewired
        if is_shown:
            yield each
