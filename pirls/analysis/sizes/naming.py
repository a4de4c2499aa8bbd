"""The names of the inputs' dynamic dims."""

from collections import Counter
from collections.abc import Iterable

from pirls.analysis.sizes.algebra import Symbol
from pirls.dialects.registry import DTYPE_NAMES
from pirls.ir.types import DenseTensor

_MOST_COLOURS = 4


def letters_of(type: DenseTensor) -> str:
    """One for each dim, by what such a tensor usually is."""
    dims, is_float = type.dims, "float" in DTYPE_NAMES.get(type.dtype, "")
    match len(dims):
        case 1:
            return "N" if is_float else "T"
        case 2:
            return "ND" if is_float else "NT"
        case 3:
            return "NCT" if dims[1] > 0 else "NTD"
        case 4 | 5:
            sides, colours = "DHW"[5 - len(dims) :], range(1, _MOST_COLOURS + 1)
            is_last = dims[1] not in colours and (
                dims[-1] in colours or (dims[1] < 0 < dims[-1] and dims[-2] < 0)
            )
            return f"N{sides}C" if is_last else f"NC{sides}"
    return "N" + "D" * len(dims)


def number_names(symbols: Iterable[Symbol]) -> None:
    """A letter's second use is such as `N2`."""
    uses: Counter[str] = Counter()
    for symbol in symbols:
        uses[symbol.name] += 1
        symbol.name += str(uses[symbol.name]) * (uses[symbol.name] > 1)
