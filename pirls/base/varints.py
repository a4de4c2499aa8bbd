"""Protobuf's integers, in which both a `.pdmodel` and a weight's header are written."""


def varint(number: int) -> bytes:
    number &= (1 << 64) - 1
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)
