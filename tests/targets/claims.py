"""What a target's tables claim to work, and which of those claims a program puts to the test."""

from collections import defaultdict
from math import isclose
from typing import NamedTuple

from pirls.analysis.values import Values
from pirls.dialects.op_table import op_table, table_of
from pirls.dialects.releases import NEWEST
from pirls.dialects.signatures import Signature
from pirls.formats.form import Form
from pirls.targets import known
from pirls.targets.domains import ABSENT, ANY, KNOWN

DECLARING = [*known.TARGETS]
OTHER_OPSETS = {f"onnx-{opset}": known.TARGETS["onnx"]._replace(opset=opset) for opset in (11, 13, 19)}
TARGETS = known.TARGETS | OTHER_OPSETS
OP, DTYPE, RANK = "op", "on", "rank"

TRIED_APART = set()
_LACKING = defaultdict(list)


class Claim(NamedTuple):
    op: str
    aspect: str  # `OP`, `DTYPE`, `RANK`, an attribute or operand, or an operand followed by " is"
    value: object = ""

    def __str__(self):
        return self.op if self.aspect == OP else f"{self.op} {self.aspect} {self.value}"


def signature_of(op, release=NEWEST):
    return op_table(release).signature(op if "." in op else f"pd_op.{op}") or Signature(op)


def paddle_lacks(names, aspect, is_lacking):
    """No model has such a value, so a declaration that admits it claims nothing."""
    for op in names.split():
        _LACKING[op, aspect].append(is_lacking)


def tried_apart(names):
    """For ops that a test of their own tries, since Paddle 3 is no oracle for them."""
    TRIED_APART.update(names.split())


def choices_of(op, takes, ranks):
    """The declared values of each aspect. `ranks` are those that Paddle has the op for."""
    choices = {DTYPE: [*(takes.dtypes or ())], RANK: [n for n in takes.ranks or () if n in ranks]}
    for port in signature_of(op).operands:
        domain = takes.domains.get(port.name, ABSENT if port.optional else KNOWN if port.constant else ANY)
        manners = {
            "constant": port.constant and domain is not ABSENT,
            "computed": domain.may_be_computed and (port.constant or port.optional),
            "absent": domain.may_be_absent and port.optional,
        }
        choices[f"{port.name} is"] = [manner for manner, is_taken in manners.items() if is_taken]
    signature = signature_of(op)
    for part in (*signature.operands, *signature.attributes):
        choices[part.name] = [*takes.domains.get(part.name, ANY).samples]
    for aspect, values in choices.items():
        values[:] = [value for value in values if not any(lacks(value) for lacks in _LACKING[op, aspect])]
    return {aspect: values for aspect, values in choices.items() if values}


def claims_of(op, choices):
    return [Claim(op, OP), *(Claim(op, aspect, value) for aspect in choices for value in choices[aspect])]


def forms_in(program):
    values, table = Values(), table_of(program)
    return [Form(op, values, table) for op in program.walk()]


def shows(form, claim):
    if form.name != claim.op or claim.aspect == OP:
        return form.name == claim.op
    if claim.aspect in (DTYPE, RANK):
        return claim.value == (form.dtype if claim.aspect == DTYPE else form.rank)
    given = form[claim.aspect.removesuffix(" is")]
    elements = given if isinstance(given, tuple) else (given,)
    if claim.aspect.endswith(" is"):
        return claim.value == ("absent" if given is None else "computed" if None in elements else "constant")
    return any(_is_same(each, claim.value) for each in elements)


def _is_same(found, sample):
    """An attribute may hold a sample as float32."""
    is_rounded = isinstance(found, float) and not isinstance(sample, str)
    return isclose(found, sample, rel_tol=1e-7) if is_rounded else found == sample
