"""Paddle 3.3 with oneDNN on. An op that oneDNN does not run has the kernel that it has without it."""

from collections.abc import Sequence
from functools import partial

from pirls.formats.form import Form
from pirls.formats.tensors import dtype_of, is_channels_last
from pirls.formats.written import as_json
from pirls.ir.operations import Operation, Value
from pirls.lint.rules.known_failures import fails_when_folded
from pirls.targets import onednn_guards
from pirls.targets.domains import F32
from pirls.targets.in_place import overwritten_tensors
from pirls.targets.known import TARGETS
from pirls.targets.onednn_guards import RESIZES, runs_in_onednn, widened
from pirls.targets.onednn_neighbours import NEIGHBOURS
from pirls.targets.rewrites.layers import channels_first
from pirls.targets.rewriting import Rewriter
from pirls.targets.target import Forms, Support

_RELEASE = TARGETS["onednn"].release
assert _RELEASE


def _concerns_onednn(form: Form) -> bool:
    """An in-place op would write to a copy of what oneDNN gives. And once oneDNN meets a tensor that is
    marked as having its channels last, it takes all others for such."""
    writes_to_a_copy = any(runs_in_onednn(form.of(value.op)) for value in overwritten_tensors(form.op))
    return runs_in_onednn(form) or writes_to_a_copy or (form.dtype == F32 and is_channels_last(form.op))


def _avoided(new: Rewriter, op: Operation) -> Value | Sequence[Value] | None:
    return ("conv3d" in op.name and channels_first(new, op)) or widened(new, op)


def _may_overwrite_a_cast(giver: Form, value: Value, user: Form) -> bool:
    """Each reader of a cast from float32 gets a view of its own, and so looks like the last one."""
    safe = ("maximum", "pool2d", *RESIZES.split()) if dtype_of(value) == "float64" else ("assign",)
    return giver.name == "cast" and giver.dtype == F32 != dtype_of(value) and user.name not in safe


FORMS = Forms(onednn_guards.FORMS, _concerns_onednn, _avoided)
FORMS.take(" ".join(name for name in onednn_guards.FORMS.taken if name not in RESIZES.split()))
_FAILING = Forms(covers=lambda form: fails_when_folded(form.op))
_NEIGHBOURS = NEIGHBOURS._replace(exceptions=[*NEIGHBOURS.exceptions, _may_overwrite_a_cast])

SUPPORT = Support([_FAILING, onednn_guards.FILLS, FORMS], partial(as_json, _RELEASE), _NEIGHBOURS)
