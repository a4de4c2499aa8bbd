"""Constants, as shape functions take them and as people read them."""

from itertools import islice

Number = bool | int | float
# A tuple for a list, in which None is an element that is known only when the program runs.
Constant = Number | tuple[Number | None, ...]


def spell_constant(constant: Constant, longest: int) -> str:
    """The constant for people. `?` is an element that is known only when the program runs."""
    if isinstance(constant, tuple):
        elements = ("?" if element is None else spell_constant(element, longest) for element in constant)
        spelled = f"[{','.join(islice(elements, longest))}]"
        return spelled if len(spelled) <= longest else f"{spelled[:longest].rpartition(',')[0]},…]"
    return f"{constant:g}" if isinstance(constant, float) else str(constant).lower()
