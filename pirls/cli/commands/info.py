"""`pirls info` prints a model's summary as tables or as JSON."""

import argparse
import json
from collections.abc import Iterator, Sequence

from pirls.analysis.layers import DEFAULT_DEPTH
from pirls.base.findings import Error
from pirls.base.wording import counted, counted_bytes, visible
from pirls.cli.arguments import add_output_format, named_shape, whole_number
from pirls.cli.console import complain
from pirls.dialects.releases import RELEASES
from pirls.documents.summary import Named, Parameters, Summary, as_plain, summarise
from pirls.models.opening import open_file
from pirls.targets.verdicts import PHRASES

_LABEL_WIDTH = len("Format version") + 2


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", help="a file of text or JSON, a model's folder, or - for standard input"
    )
    parser.add_argument(
        "--shape",
        type=named_shape,
        action="append",
        default=[],
        metavar="NAME=D,D,...",
        help="describe the model for an input of this shape; repeat it for each input",
    )
    parser.add_argument(
        "--layers", action="store_true", help="list the layers, with shapes, parameters and multiply-adds"
    )
    parser.add_argument(
        "--depth", type=whole_number(1), metavar="N", help="list this many levels of layers (default: 2)"
    )
    add_output_format(parser)


def run(arguments: argparse.Namespace) -> int:
    shapes = dict(arguments.shape)
    for port, dims in arguments.shape:
        if shapes[port] != dims:
            raise Error(f'--shape gives "{port}" two shapes')
    document, name, *_ = open_file(arguments.model)
    summary = summarise(document, name, shapes, arguments.depth or DEFAULT_DEPTH)
    for found in document.source.errors():
        if found.rule == "syntax-error":
            complain(f"{name}:{found.span.line + 1}: not counted in full: {found.message}", "warning")
    if arguments.output_format == "json":
        print(json.dumps(as_plain(summary), indent=2))
    elif arguments.layers or arguments.depth:
        print(*_table(name, summary, lists_ops=False), "", *_layer_table(summary), sep="\n")
    else:
        print(*_table(name, summary, lists_ops=True), sep="\n")
    return 0


def _table(name: str, summary: Summary, *, lists_ops: bool) -> Iterator[str]:
    several = summary.programs > 1
    programs = f"{summary.programs:,}; the ops are counted over all, and the other rows describe the last"
    width = len(f"{summary.ops:,}")
    counts = [f"{count:>{width},}  {op}" for op, count in summary.op_counts.items()]
    in_all = f"{summary.ops:,}  in all, of {counted(len(counts), 'kind')}"
    size_rules = [f"{rule.text}; set by {rule.place}" for rule in summary.size_rules]
    rows: dict[str, Sequence[str]] = {
        "File": [name],
        **({"Programs": [programs]} if several else {}),
        **_release_rows(summary),
        **({"Targets": [*_targets(summary)]} if summary.targets else {}),
        "Inputs": [*_ports(summary.inputs)],
        "Outputs": [*_ports(summary.outputs)],
        **({"Size rules": size_rules} if size_rules else {}),
        "Parameters": [_parameters(summary.parameters), *_unused(summary.unused_parameters)],
        "Multiply-adds": [*_multiply_adds(summary)],
        "Custom ops": summary.custom_ops,
        "Ops": [in_all, *(counts if lists_ops else ())] if counts else [],
    }
    for label, lines in rows.items():
        for index, line in enumerate(lines or ["none"]):
            yield f"{'' if index else label:{_LABEL_WIDTH}}{visible(line)}"


def _release_rows(summary: Summary) -> dict[str, list[str]]:
    if summary.version is None:
        return {"Format version": ["none: this is a part of a program, or one from before Paddle 3.0"]}
    writers = [f"Paddle {release.name}" for release in RELEASES if release.version == summary.version]
    caveats = {
        name: f"{name} (only with oneDNN off; `pirls check --paddle {name}` says why)"
        for name in summary.fails_with_onednn
    }
    loads = (
        ", ".join(caveats.get(name, name) for name in summary.loads_on)
        or "none; `pirls check --paddle X.Y` says why"
    )
    converts = ", ".join(summary.converts_to) or "none; `pirls convert --to json` says why"
    return {
        "Format version": [f"{summary.version} ({writers[0] if writers else 'of no known release'})"],
        "Loads on": [loads],
        "Converts to": [converts],
    }


def _targets(summary: Summary) -> Iterator[str]:
    width = max(map(len, summary.targets))
    for name, verdict in summary.targets.items():
        status, ops = verdict["status"], verdict["blocked_by"]
        phrase = PHRASES[status] if status in ("works", "converts") else status
        phrase += f" by {', '.join(ops)}" if ops else ""
        advice = "" if status in ("works", "converts") else f"; `pirls check --target {name}` says why"
        yield f"{name:{width}}  {phrase}{advice}"


def _ports(ports: list[Named]) -> Iterator[str]:
    names = [visible(port.name) for port in ports]
    name_width = max(map(len, names), default=0)
    dtype_width = max((len(port.dtype or "") for port in ports), default=0)
    for name, port in zip(names, ports, strict=True):
        type = "not a tensor" if port.shape is None else f"{port.dtype:{dtype_width}}  {port.spelled}"
        yield f"{name:{name_width}}  {type}"
        yield from (f"  {remark}" for remark in port.remarks)


def _multiply_adds(summary: Summary) -> Iterator[str]:
    if summary.macs is not None:
        yield _amount(summary.macs)
    elif dynamic := [port for port in summary.inputs if -1 in (port.shape or ())]:
        shapes = (
            f"{p.name}={','.join('N' if d is None else str(d) for d in p.sizes or ())}" for p in dynamic
        )
        yield f"unknown; put a size for each name in --shape {' --shape '.join(shapes)}"
    else:
        yield "unknown, since the dims of a convolution or a matrix product are; --layers shows where"
    if summary.macs and summary.macs_in_regions:
        yield f"{_amount(summary.macs_in_regions)} of them are in loops or branches, and are counted once"
    if summary.uncounted_ops:
        yield f"not counted: {', '.join(summary.uncounted_ops)}"


def _amount(count: int) -> str:
    for power, prefix in ((12, "T"), (9, "G"), (6, "M")):
        if 10**power <= count < 10 ** (power + 6):
            return f"{count:,} ({count / 10**power:,.2f} {prefix})"
    return f"{count:,}"


def _unused(parameters: Parameters) -> list[str]:
    if not parameters.tensors:
        return []
    return [f"unused: {_parameters(parameters)}; `pirls edit --prune` drops them"]


def _parameters(parameters: Parameters) -> str:
    tensors, elements, size = parameters
    if not tensors:
        return "none"
    if elements is None:
        return f"{counted(tensors, 'tensor')} of unknown size"
    held = f"{counted(elements, 'element')} in {counted(tensors, 'tensor')}"
    return held if size is None else f"{held}, {counted_bytes(size)}"


def _layer_table(summary: Summary) -> Iterator[str]:
    if not summary.layers:
        yield "No op says which layer made it: that takes a `struct_name`, as `paddle.jit.save` writes."
        return
    rows = [("Layer", "Output shape", "Parameters", "Multiply-adds")]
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
