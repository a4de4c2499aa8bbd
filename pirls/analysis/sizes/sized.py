"""What is known of one tensor while sizes are worked out."""

from typing import NamedTuple

from pirls.analysis.sizes.algebra import Dim
from pirls.ir.types import Type, Vector


class Ratio(NamedTuple):
    """A float that is computed from sizes."""

    numerator: Dim
    denominator: Dim
    factor: float = 0.0  # the float that it was really multiplied by, if the fraction only comes near that
    bias: float = 0.0  # what was added after that


Element = Dim | float | Ratio | None  # a truth is 0 or 1, and None is not known


class Sized(NamedTuple):
    """For a list of tensors, the first dim is its length."""

    dims: tuple[Dim, ...]
    contents: tuple[Element, ...] | None = None
    span: tuple[Dim, Dim] | None = None  # its least and its greatest element, which both occur
    is_placeholder: bool = False  # it stands for a variable that a loop or a branch is yet to set


Known = Sized | list[Sized] | None  # a list is a vector


def tensors_of(type: Type | None) -> tuple[Type | None, ...]:
    return type.elements if isinstance(type, Vector) else (type,)
