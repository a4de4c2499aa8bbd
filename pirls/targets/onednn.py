"""Paddle 3.3 with oneDNN on. An op that oneDNN does not run has the kernel that it has without it."""

from functools import partial

from pirls.formats.written import as_json
from pirls.targets import onednn_guards
from pirls.targets.domains import Condition
from pirls.targets.known import TARGETS
from pirls.targets.target import Forms, Support

_RELEASE = TARGETS["onednn"].release
assert _RELEASE

FORMS = Forms(onednn_guards.FORMS, onednn_guards.runs_in_onednn, onednn_guards.IN_FLOAT64)
FORMS.take(" ".join(onednn_guards.FORMS.taken))
FORMS.demand(
    "nearest_interp bilinear_interp",
    Condition("scale", "makes the predictor fail", lambda form: False, onednn_guards.IN_FLOAT64),
)
FORMS.demand(
    "leaky_relu", Condition("x", "makes the predictor fail after a convolution", lambda form: form.rank != 4)
)

SUPPORT = Support([FORMS], partial(as_json, _RELEASE), onednn_guards.NEIGHBOURS)
