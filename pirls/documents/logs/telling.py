"""A step in an op's history, in words."""

from collections import Counter
from collections.abc import Callable, Sequence

from pirls.dialects.placement import is_kernel, original_name
from pirls.documents.logs.history import Step
from pirls.ir.operations import Operation

Quote = Callable[[str], str]
_MOST_NAMED = 6
_ASPECTS = {"type": "a result's type", "operand": "an operand", "block": "its block", "order": "its order"}


def tell(step: Step, quote: Quote) -> str:
    """The step as a clause, such as "`matmul_add_act_fuse_pass` made `fc` from `matmul` and `add`"."""
    if step.number is None:
        return f"{step.name or 'a pass'}, which the log does not announce, {_deed(step, quote)}"
    return f"{quote(step.name or '')} {_deed(step, quote)}"


def listed_name(op: Operation) -> str:
    """The op's name. All of oneDNN's kernels have one name, so theirs is followed by the op that it runs."""
    original = original_name(op)
    return op.name if original.partition(".")[2] in op.name else f"{op.name} ({original})"


def _deed(step: Step, quote: Quote) -> str:
    before, after = (_names(ops, quote) for ops in (step.before, step.after))
    if not (before and after):
        return f"removed {before}" if before else f"added {after}"
    if any(map(is_kernel, step.after)) and not any(map(is_kernel, step.before)):
        return f"lowered {before}" + (f" to {after}" if before != after else "")
    if before != after:
        return f"made {after} from {before}"
    what = [
        quote(each.key) if each.kind == "attribute" else _ASPECTS.get(each.kind) for each in step.differences
    ]
    aspects = _listed([*dict.fromkeys(filter(None, what))])
    return f"changed {after}: {aspects}" if aspects else f"changed {after}"


def _names(ops: Sequence[Operation], quote: Quote) -> str:
    counts = Counter(original_name(op).removeprefix("pd_op.") for op in ops)
    if len(counts) > _MOST_NAMED:  # the last op is the one whose result counts
        return f"{_names(ops[-1:], quote)} and {len(ops) - 1:,} other ops"
    return _listed([quote(name) + f" ({count}×)" * (count > 1) for name, count in counts.items()])


def _listed(words: list[str]) -> str:
    if len(words) > _MOST_NAMED:
        words = [*words[: _MOST_NAMED - 1], f"{len(words) - _MOST_NAMED + 1} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
