"""What the model view says of the numbers in a weights file: their spread, and those that are suspect."""

import math
import struct
from collections.abc import Iterator, Sequence
from copy import copy
from typing import Any, NamedTuple

from pirls.base.caches import content_cache
from pirls.base.findings import Error
from pirls.base.pacing import paced
from pirls.documents.document import Document
from pirls.graph.inlining import Inlining, own_name
from pirls.graph.picture import op_keys
from pirls.ir.operations import Operation
from pirls.ir.program import Program
from pirls.models.binding import Binding, weights_file_of
from pirls.weights.headers import StoredTensor
from pirls.weights.stored import StoredWeight, WeightsFile

_CODES = {"f16": "e", "f32": "f", "f64": "d", "bool": "B", "ui8": "B", "i8": "b"}
_CODES |= {"i16": "h", "i32": "i", "i64": "q", "bf16": "f"}
_SAMPLE = 1 << 16  # numbers, since a request for more would keep the selection waiting
_BARS = 40


class _Oddities(NamedTuple):
    nans: int
    infinities: int
    is_zero: bool


def weight_details(
    document: Document, program: Program, ops: Sequence[Operation], model: str | None
) -> Iterator[dict[str, Any]]:
    """`model` is the file beside which the weights lie."""
    weights = _stored_weights(document, program, model) if ops else {}
    for op in ops:
        weight = weights.get(op)
        unknown = {"text": "unknown, since the weights file is missing or does not fit"}
        yield {"name": own_name(op)} | (_described(weight) if weight else unknown)


def suspect_weights(document: Document, program: Program, model: str | None) -> list[dict[str, Any]]:
    """Marks for the weights that have NaN or infinite numbers, or are all zeros."""
    keys, inlining = op_keys(program), Inlining()
    suspects = []
    for op, weight in _stored_weights(document, program, model).items():
        nans, infinities, is_zero = _oddities(weight.file.path, weight.file.version, weight.tensor)
        counts = [f"{count:,} {noun}" for count, noun in ((nans, "NaN"), (infinities, "infinite")) if count]
        if counts or is_zero:
            node, *others = (keys[shown] for shown in inlining.shown_ops(op))
            fault = f"has {' and '.join(counts)} among its {math.prod(weight.type.dims):,} numbers"
            message = f"`{own_name(op)}` {fault if counts else 'is all zeros'}"
            severity = "warning" if counts else "hint"
            suspects.append({"severity": severity, "message": message, "node": node, "others": others})
    return suspects


def _stored_weights(document: Document, program: Program, model: str | None) -> dict[Operation, StoredWeight]:
    bound = copy(program)  # the file may change, so the open document keeps no pointer into it
    bound.weights = {}
    Binding(document, bound, model or "", weights_file_of(model)).bind()
    return {op: weight for op, weight in bound.weights.items() if isinstance(weight, StoredWeight)}


def _runs_of(weight: StoredWeight) -> Iterator[Sequence[float]]:
    """A weight's numbers, a chunk at a time. There are none for a dtype that Python cannot read."""
    kind = weight.type.dtype.kind
    for chunk in paced(weight.chunks()) if kind in _CODES else ():
        if kind == "bf16":  # the upper half of a float32
            wide = bytearray(2 * len(chunk))
            wide[2::4], wide[3::4] = chunk[::2], chunk[1::2]
            yield memoryview(wide).cast("f")
        elif kind == "f16":
            yield struct.unpack(f"<{len(chunk) // 2}e", chunk)
        else:
            yield memoryview(chunk).cast(_CODES[kind])  # type: ignore[call-overload]


@content_cache(1 << 14)
def _oddities(path: str, _version: object, tensor: StoredTensor) -> _Oddities:
    """Reads the whole tensor. The version of the file is there to tell the cache's entries apart."""
    nans = infinities = 0
    zero_runs = []
    for numbers in _runs_of(StoredWeight(WeightsFile(path), tensor)):
        zero_runs.append(not any(numbers))
        if not math.isfinite(sum(numbers)):
            nans += sum(map(math.isnan, numbers))
            infinities += sum(map(math.isinf, numbers))
    return _Oddities(nans, infinities, bool(zero_runs) and all(zero_runs))


def _described(weight: StoredWeight) -> dict[str, Any]:
    count = math.prod(weight.type.dims)
    step = count // _SAMPLE + 1
    while count and math.gcd(step, count) > 1:  # or the sample could hold one column alone
        step += 1
    first: list[float] = []
    sample: list[float] = []
    try:
        passed = 0
        for numbers in _runs_of(weight):
            first = first or [*numbers[:4]]
            sample += numbers[-passed % step :: step]
            passed += len(numbers)
    except Error as error:
        return {"text": str(error)}
    if not sample:
        return {"text": str(weight.type)}
    listed = ", ".join(f"{number:.4g}" for number in first) + (", …" if count > len(first) else "")
    finite = [*filter(math.isfinite, sample)]
    spread = _spread(finite) | {"sampled": len(sample) if step > 1 else None} if len(finite) > 1 else None
    return {"text": f"[{listed}]" if count > 1 else listed, "spread": spread}


def _spread(numbers: Sequence[float]) -> dict[str, Any]:
    least, greatest = min(numbers), max(numbers)
    scale = max(-least, greatest) or 1  # so that nothing overflows
    scaled = [number / scale for number in numbers]
    mean, low, width = math.fsum(scaled) / len(scaled), least / scale, greatest / scale - least / scale
    deviation = math.sqrt(math.fsum((number - mean) ** 2 for number in scaled) / len(scaled))
    bars = [0] * (_BARS if width else 0)
    for number in scaled if width else ():
        bars[min(int((number - low) / width * _BARS), _BARS - 1)] += 1
    return {
        "least": least,
        "greatest": greatest,
        "mean": mean * scale,
        "deviation": deviation * scale,
        "zeros": numbers.count(0) / len(numbers),
        "bars": bars,
    }
