"""Paddle2ONNX, which takes the ops on its own list but for their known flaws."""

from functools import partial
from pathlib import Path

from pirls.dialects.roles import role_of
from pirls.formats.pdmodel.signatures import legacy_types
from pirls.formats.refusal import Unfaithful
from pirls.formats.written import as_json
from pirls.targets.form import Form
from pirls.targets.known import TARGETS
from pirls.targets.paddle2onnx.flaws import FLAWS
from pirls.targets.paddle2onnx.workarounds import WORKAROUNDS
from pirls.targets.target import Fault, Forms, Support

_RELEASE = TARGETS["paddle2onnx"].release
assert _RELEASE
_LISTED = frozenset(Path(__file__).with_name("ops.txt").read_text(encoding="utf-8").split())
# Its parser takes these apart itself, so its list of ops leaves them out.
_STRUCTURE = ("if", "while", "cf.yield")
# Its list has an op's own name, its legacy name, or one of these.
_LISTED_AS = {"assign_value_": "assign_value", "batch_norm_": "batch_norm"}


class _Listed(Forms):
    def fault(self, form: Form, cured: object = ()) -> Fault | None:
        names = (form.name.replace(".", "_"), legacy_types().get(form.op.name), _LISTED_AS.get(form.name))
        if not role_of(form.op) and form.name not in _STRUCTURE and _LISTED.isdisjoint(names):
            message = "is not among the ops that it converts"
        elif (flaw := FLAWS.of(form)) is not None:
            message = f"is not converted faithfully {flaw}".rstrip()
        else:
            return None
        cure = "setting the input shapes and simplifying may settle that"
        is_dynamic = "computed" in message or "dynamic" in message
        return Fault(Unfaithful(message, cure=cure * is_dynamic), WORKAROUNDS.get(form.op.name))


# It also runs on 3.0, and a newer Paddle upgrades that release's files as it loads them.
SUPPORT = Support([_Listed()], partial(as_json, _RELEASE, keeps_older=True))
