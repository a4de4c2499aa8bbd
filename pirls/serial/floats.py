"""Floats with the digits that Paddle writes.

Its JSON library finds digits by Grisu2 (Loitsch, 2010), which now and then gives more of them than `repr`,
or another last one. Both read back the same, but only these keep a file's bytes.
"""

import math
from fractions import Fraction
from functools import cache


def float_json(number: float) -> str:
    if not math.isfinite(number):
        return "null"
    if number == 0:
        return repr(number)
    digits, exponent = _grisu2(abs(number))
    point = len(digits) + exponent
    if 0 < point <= 15:
        text = f"{digits[:point].ljust(point, '0')}.{digits[point:] or 0}"
    elif -4 < point <= 0:
        text = f"0.{'0' * -point}{digits}"
    else:
        text = f"{digits[0]}.{digits[1:]}".rstrip(".") + f"e{point - 1:+03}"
    return "-" + text if number < 0 else text


@cache
def _scale(binary_exponent: int) -> tuple[int, int, int]:
    """A power of ten that brings such a number near 1, as (its exponent, 64-bit factor, bits of fraction)."""
    least = math.ceil((-61 - binary_exponent) * math.log10(2))
    decimal = least + (4 - least) % 8  # the library tabulates every eighth power
    shift = 63 - math.floor(decimal * math.log2(10))
    factor = round(Fraction(10) ** decimal * Fraction(2) ** shift)
    return decimal, factor, shift - binary_exponent - 64


def _grisu2(number: float) -> tuple[str, int]:
    """The digits of a positive number, and the power of ten of the last."""
    exponent = max(math.frexp(number)[1] - 53, -1074)
    mantissa = int(math.ldexp(number, -exponent))
    # In quarters of the last bit: the number, and halfway to each neighbour.
    below = 1 if mantissa == 1 << 52 and exponent > -1074 else 2
    spare = 62 - mantissa.bit_length()
    decimal, factor, bits = _scale(exponent - 2 - spare)
    low, exact, high = (
        ((4 * mantissa + quarters << spare) * factor + (1 << 63)) >> 64 for quarters in (-below, 0, 2)
    )
    # Scaling rounds, so stay one step inside the interval. Twenty more places make every unit whole.
    low, exact, high = ((n * 10**20) for n in (low + 1, exact, high - 1))
    place = len(str(high >> bits)) - 1
    while high % (10**place << bits) > high - low:
        place -= 1
    unit = 10**place << bits
    digits = high // unit
    while (digits - 1) * unit >= low and abs((digits - 1) * unit - exact) < abs(digits * unit - exact):
        digits -= 1
    return str(digits), place - 20 - decimal
