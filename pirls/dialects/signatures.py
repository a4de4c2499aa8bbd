"""What an op takes and gives."""

from typing import NamedTuple

# A dtype or layout is its JSON string, and a place is (kind, device id, custom name).
Default = bool | int | float | str | tuple[bool | int | float | str, ...]


class Port(NamedTuple):
    """An operand or a result."""

    name: str
    kind: str  # a type descriptor's `port`, followed by `[]` for a vector of those
    optional: bool = False
    constant: str | None = None  # intarray or scalar: an attribute that is passed as an operand
    intermediate: bool = False  # a result that only the gradient op reads


class AttributeSpec(NamedTuple):
    """An attribute in a signature."""

    name: str
    kind: str  # the JSON id without `a_`, followed by `[]` for an array of those
    default: Default | None = None
    is_scalar: bool = False  # declared as a Scalar (or an array of them), though stored as `kind`


class Signature(NamedTuple):
    """An op as one Paddle release defines it."""

    name: str
    operands: tuple[Port, ...] = ()
    attributes: tuple[AttributeSpec, ...] = ()  # in the order that Paddle saves them
    results: tuple[Port, ...] = ()
    inplace: tuple[tuple[str, str], ...] = ()  # (result name, operand name)
    traits: tuple[str, ...] = ()
    interfaces: tuple[str, ...] = ()
    shape_function: str = ""
    shape_arguments: tuple[str, ...] = ()
    described: bool = True  # False: Paddle does not list the operands, attributes and results
