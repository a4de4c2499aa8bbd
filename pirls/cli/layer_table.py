"""The table of `pirls info --layers`."""

from collections.abc import Iterator

from pirls.base.wording import visible
from pirls.documents.summary import Summary

_HEADINGS = ("Layer", "Output shape", "Parameters", "Multiply-adds")


def layer_table(summary: Summary) -> Iterator[str]:
    if not summary.layers:
        yield "No op says which layer made it: that takes a `struct_name`, as `paddle.jit.save` writes."
        return
    rows = [_HEADINGS]
    for layer in summary.layers:
        name = "  " * (layer.depth - 1) + visible(layer.name)
        name += f" x{layer.repeats}" if layer.repeats > 1 else ""
        rows.append((name, layer.spelled, _cell(layer.parameters), _cell(layer.macs)))
    if summary.unused_parameters.tensors:
        rows.append(("(unused)", "", _cell(summary.unused_parameters.elements), _cell(0)))
    rows.append(("Total", "", _cell(summary.parameters.elements), _cell(summary.macs)))
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(
            f"{cell:{side}{width}}" for cell, side, width in zip(row, "<<>>", widths, strict=True)
        )


def _cell(count: int | None) -> str:
    return "?" if count is None else f"{count:,}"
