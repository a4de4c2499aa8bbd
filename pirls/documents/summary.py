"""What a program takes, gives, stores and needs."""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from pirls.analysis.costs import is_uncounted, multiply_adds
from pirls.analysis.layers import DEFAULT_DEPTH, Cost, Layer, layers_of, total
from pirls.analysis.liveness import live_ops
from pirls.analysis.propagation import analyse
from pirls.analysis.training import optimizer_state
from pirls.analysis.values import Values
from pirls.base.collector import collection_paused
from pirls.dialects.op_table import OpTable, table_of
from pirls.dialects.placement import original_name, unplaced
from pirls.dialects.registry import TYPE_KINDS, dtype_name
from pirls.dialects.roles import PARAMETER, given_name, named_value, role_of, trains
from pirls.documents.config.inferred_declarations import USERS_DIALECTS
from pirls.documents.conversion import all_programs, failure
from pirls.documents.document import Document, labels_of
from pirls.documents.releases import releases_for
from pirls.documents.shapes import all_rules, plain_sizes, shapes_in, unnamed_dims
from pirls.graph.shapes import Shapes, spell_shape
from pirls.ir.cloning import Clone
from pirls.ir.operations import Operation, Value, best_type
from pirls.ir.problems import NAME, Refusal, labelled
from pirls.ir.program import Program
from pirls.ir.types import ShapedType, Type, tensor_of

if TYPE_CHECKING:
    from pirls.analysis.sizes.table import Sizes

_ONLY_FOR_PEOPLE = ("spelled", "remarks", "place", "op")


class Named(NamedTuple):
    """An input or an output. What is no tensor has only a name."""

    name: str
    dtype: str | None = None
    shape: tuple[int, ...] | None = None
    sizes: list[int | str | None] | None = None
    spelled: str = ""  # the shape, with named sizes
    remarks: tuple[str, ...] = ()  # why some dims are `?`


class PlacedRule(NamedTuple):
    """A rule on the inputs' sizes."""

    holds: str
    text: str
    line: int
    place: str
    op: Operation


class Parameters(NamedTuple):
    """A total is None if a parameter's type does not tell its share."""

    tensors: int
    elements: int | None
    bytes: int | None


class Summary(NamedTuple):
    """The keys of `pirls info`'s JSON. From `version` on, they describe the last program."""

    programs: int
    ops: int
    op_counts: dict[str, int]
    custom_ops: list[str]
    version: int | None  # None for a fragment
    loads_on: list[str]
    converts_to: list[str]
    inputs: list[Named]
    outputs: list[Named]
    size_rules: list[PlacedRule]
    parameters: Parameters
    unused_parameters: Parameters
    macs: int | None
    macs_in_regions: int | None  # of `macs`; a loop may run them many times, and a branch not at all
    uncounted_ops: list[str]
    layers: list[Layer]
    targets: dict[str, dict[str, Any]]
    fails_with_onednn: tuple[str, ...] = ()  # of `loads_on`


def as_plain(summary: Summary) -> dict[str, Any]:
    """The summary in dictionaries and lists, as JSON has it."""
    keys: dict[str, Any] = summary._asdict()
    for key in ("parameters", "unused_parameters"):
        keys[key] = keys[key]._asdict()
    for key in ("inputs", "outputs", "layers"):
        keys[key] = [_plain(p) | {"shape": None if p.shape is None else [*p.shape]} for p in keys[key]]
    keys["size_rules"] = [*map(_plain, summary.size_rules)]
    if failing := keys.pop("fails_with_onednn"):
        keys["fails_with_onednn"] = [*failing]
    return keys


def _plain(row: Named | Layer | PlacedRule) -> dict[str, Any]:
    return {key: field for key, field in row._asdict().items() if key not in _ONLY_FOR_PEOPLE}


def summarise(
    document: Document,
    path: str,
    shapes: Mapping[str, Sequence[int]] | None = None,
    depth: int = DEFAULT_DEPTH,
    *,
    only: Program | None = None,
    with_targets: bool = True,
) -> Summary:
    """`path` only names the document in the `Error` that is raised if it has no program that can be read."""
    with collection_paused():
        summary, shaped = _summary(document, path, shapes, depth, only)
        has_targets = with_targets and not _trains(shaped, table_of(shaped))
    if not has_targets:
        return summary
    from pirls.targets.verdicts import verdicts  # late, since `check` needs only the rest of this module

    return summary._replace(targets=verdicts(shaped, document.options.opset))


def _summary(
    document: Document,
    path: str,
    shapes: Mapping[str, Sequence[int]] | None,
    depth: int,
    only: Program | None,
) -> tuple[Summary, Program]:
    """All but the targets' verdicts, and the program with the given shapes."""
    from pirls.analysis.sizes.table import Sizes

    programs = document.source.programs
    if len(programs) < 2:  # in a log, one broken dump leaves the others worth counting
        programs = all_programs(document, path)
    programs = [only] if only else programs
    last = programs[-1]
    counts = _op_counts(programs)
    table = document.table(last)
    releases = releases_for(last, table, is_json=document.is_json_as_read)
    clone = _with_shapes(document, path, last, shapes) if shapes else None
    shaped = clone.program if clone else last
    sizes = Sizes(shaped, table) if clone else document.sizes(last)
    shown = Shapes(sizes) if clone else shapes_in(document, last)

    labels = cache(lambda: labels_of(document, last))

    def locate(op: Operation) -> tuple[int, str]:
        """The op's line, and words for it. A line tells nothing of JSON as Paddle writes it."""
        read = cast(Operation, clone.origins.get(op, last.module)) if clone else op
        line = document.source.locate(read, NAME).line + 1
        is_one_line = line == 1 and document.source.form == "json" and read.results
        return line, f"`{op.name}` " + (
            f"at {labels()[read.results[0]]}" if is_one_line else f"on line {line}"
        )

    def spell(cost: Cost) -> str:
        return spell_shape(shown.dims(cost.op.results[0]) or cost.shape or ())

    inputs = [*_ports(shaped, "input", sizes, shown, locate)]
    is_static = all(-1 not in (port.shape or ()) for port in inputs)
    costs = _costs(shaped, table, Values())
    if is_static and not last.fragment and any(cost.macs is None for cost in costs):
        costs = _costs(shaped, table, analyse(shaped, table))  # Paddle declares fewer dims than can be told
    summary = Summary(
        programs=len(programs),
        ops=sum(counts.values()),
        op_counts=counts,
        custom_ops=sorted(name for name in counts if name.startswith(USERS_DIALECTS)),
        version=None if last.fragment else 0 if last.is_unversioned else last.version,
        loads_on=releases.loading,
        converts_to=releases.convertible,
        inputs=inputs,
        outputs=[*_ports(shaped, "output", sizes, shown, locate)],
        size_rules=[
            PlacedRule(rule.holds, rule.text, *locate(rule.op), rule.op) for rule in all_rules(sizes)
        ],
        parameters=_totals(_parameters(last).values()),
        unused_parameters=unused_parameters(last, table),
        macs=total(cost.macs for cost in costs),
        macs_in_regions=total(cost.macs for cost in costs if cost.op.block is not shaped.block),
        uncounted_ops=sorted(filter(is_uncounted, {original_name(cost.op) for cost in costs})),
        layers=layers_of(costs, depth, spell),
        targets={},
        fails_with_onednn=tuple(releases.failing_with_onednn),
    )
    return summary, shaped


def _trains(program: Program, table: OpTable) -> bool:
    training = {name for name in {*map(original_name, program.walk())} if trains(name, table)}
    suspects = [op for op in program.walk() if original_name(op) in training]
    is_deployed = suspects and any(op.name == "pd_op.fetch" for op in program.block.ops)
    return any(map(live_ops(program, table).__contains__, suspects)) if is_deployed else bool(suspects)


def unused_parameters(program: Program, table: OpTable) -> Parameters:
    """The parameters that pruning drops."""
    if program.fragment or any(op.broken for op in program.walk()):
        return _totals(())
    used = {given_name(op) for op in live_ops(program, table) if op.name == PARAMETER}
    return _totals([tensor for name, tensor in _parameters(program).items() if name not in used])


def _with_shapes(
    document: Document, path: str, program: Program, shapes: Mapping[str, Sequence[int]]
) -> Clone:
    from pirls.text.printer import printed_names
    from pirls.transform.editor import Editor
    from pirls.transform.edits.input_shapes import set_input_shapes

    clone = Clone(program)
    editor = Editor(clone.program)
    labels = printed_names(clone.program, editor.table) if document.source.form == "json" else {}
    try:
        set_input_shapes(editor, shapes, labels)
    except Refusal as refusal:
        problems = (
            labelled(p, labels)._replace(op=cast(Operation, clone.origins[p.op])) for p in refusal.problems
        )
        raise failure(path, map(document.place, problems)) from None
    return clone


def _costs(program: Program, table: OpTable, values: Values) -> list[Cost]:
    """A parameter counts for the first op that needs it."""
    live, unclaimed, costs = live_ops(program, table), _parameters(program), []
    for op in program.walk():
        if op.broken:
            continue
        names = [given_name(v.op) for v in op.operands if v and v.op.name == PARAMETER and op in live]
        claimed = [unclaimed.pop(name) for name in names if name in unclaimed]
        result = _tensor(values.type_of(op.results[0])) if op.results else None
        elements = _totals(claimed).elements if claimed else 0
        costs.append(Cost(op, result.dims if result else None, elements, multiply_adds(op, values)))
    return costs


def _op_counts(programs: Iterable[Program]) -> dict[str, int]:
    """The most frequent first, then by name."""
    counts = Counter(original_name(op) for program in programs for op in program.walk() if not op.broken)
    return dict(sorted(counts.items(), key=lambda entry: (-entry[1], entry[0])))


def _ports(
    program: Program,
    role: str,
    sizes: "Sizes",
    shapes: Shapes,
    locate: Callable[[Operation], tuple[int, str]],
) -> Iterator[Named]:
    """The inputs or the outputs, in order."""
    hidden = optimizer_state([*program.walk()], table_of(program)) if role == "input" else ()
    for name, value in _named(program, role):
        if value in hidden:
            continue
        if not (value and (tensor := _tensor(best_type(value)))):
            yield Named(name)
            continue
        spelled = spell_shape(shapes.dims(value) or tensor.dims)
        causes = unnamed_dims(sizes, value) if "?" in spelled and role == "output" else ()
        remarks = (f"{words} {locate(op)[1]}" for words, op in causes)
        plain = plain_sizes(sizes, value, tensor.dims)
        yield Named(name, dtype_name(tensor.dtype), tensor.dims, plain, spelled, (*remarks,))


def _parameters(program: Program) -> dict[str, ShapedType | None]:
    """The tensors by name, since ops of one name share one."""
    ops = (op for op in program.block.ops if op.name == PARAMETER)
    return {given_name(op): _tensor(best_type(op.results[0]) if op.results else None) for op in ops}


def _totals(tensors: Collection[ShapedType | None]) -> Parameters:
    known = [tensor for tensor in tensors if tensor and min(tensor.dims, default=0) >= 0]
    if len(known) < len(tensors):
        return Parameters(len(tensors), None, None)
    elements = [math.prod(tensor.dims) for tensor in known]
    sizes = [kind.size if (kind := TYPE_KINDS.get(tensor.dtype.kind)) else 0 for tensor in known]
    held = sum(count * size for count, size in zip(elements, sizes, strict=True)) if all(sizes) else None
    return Parameters(len(tensors), sum(elements), held)


def _named(program: Program, role: str) -> Iterator[tuple[str, Value | None]]:
    if role == "input":
        for argument in program.block.arguments:
            yield argument.keyword or argument.label, argument
    for op in program.block.ops:
        if role_of(op) == role:
            yield given_name(op), named_value(op)


def _tensor(type: Type | None) -> ShapedType | None:
    return tensor_of(unplaced(type))
