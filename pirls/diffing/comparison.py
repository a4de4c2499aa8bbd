"""How two programs differ, with their ops matched by dataflow."""

from collections.abc import Iterator, Mapping
from itertools import zip_longest
from typing import Any, Literal, NamedTuple, TypeVar

from pirls.base.collector import collection_paused
from pirls.base.pacing import paced
from pirls.dialects.op_table import OpTable
from pirls.dialects.placement import is_kernel
from pirls.dialects.roles import FETCH, INPUT_OPS
from pirls.diffing.dataflow import Graph, Node, Source, Writes, own_name, position_of
from pirls.diffing.likeness import Likeness, changed_shapes
from pirls.diffing.matching import match
from pirls.ir.operations import Argument, Operation, Unresolved, Value
from pirls.ir.program import Program
from pirls.text.printer import Printer

_MOST_OPS_BYPASSED = 64
_Printer = TypeVar("_Printer", bound=Printer)


class Difference(NamedTuple):
    """`before` or `after` is None where that side lacks the thing."""

    kind: Literal[
        "attribute", "type", "operand", "operand type", "count", "argument", "block", "order", "spelled"
    ]
    key: Any  # an attribute's name, an operand's number, a typed value, or what is counted
    before: Any
    after: Any
    argument: Argument | None = None  # the op's block argument that it is about


class Changed(NamedTuple):
    before: Operation
    after: Operation
    differences: list[Difference]


class Comparison(NamedTuple):
    before: Program
    after: Program
    removed: list[Operation]  # in the order of `before`, nested ops included
    added: list[Operation]
    changed: list[Changed]  # a program's `module` stands for its keyword arguments
    partners: dict[Operation, Operation]  # from `after` to `before`
    namesakes: dict[Value, Value]  # from `after` to the value of `before` that it matches or replaces
    exact: bool  # whether what Paddle's print loses was compared
    lowered: int = 0  # how many ops have their kernel for a partner

    @property
    def equal(self) -> bool:
        return not (self.removed or self.added or self.changed or self.lowered)


def compare(
    before: Program, after: Program, shapes: Mapping[Operation, str] | None = None, *, brief: bool = False
) -> Comparison:
    """`shapes` has the symbolic shapes that are printed beside the ops of both programs.

    With `brief`, an op is the partner of its oneDNN form.
    """
    with collection_paused():
        return _Comparer(before, after, brief).run(shapes or {})


def aligned_printers(
    comparison: Comparison, before_table: OpTable, after_table: OpTable, style: type[_Printer]
) -> tuple[_Printer, _Printer]:
    first = style(comparison.before, before_table, comparison.exact)
    first.braced(comparison.before.block, "")
    second = style(comparison.after, after_table, comparison.exact)
    second.continue_from(first, comparison.namesakes)
    second.braced(comparison.after.block, "")
    return first, second


def aligned_texts(
    comparison: Comparison, before_table: OpTable, after_table: OpTable, style: type[Printer] = Printer
) -> tuple[str, str]:
    """Both programs, printed so that matched values have the same number."""
    first, second = aligned_printers(comparison, before_table, after_table, style)
    return first.text(), second.text()


def _unmatched_ops(graph: Graph) -> list[Operation]:
    return [node.subject for node in graph.nodes if not node.partner and isinstance(node.subject, Operation)]


def _is_lone_op(node: Node | None) -> bool:
    return node is not None and not node.partner and isinstance(node.subject, Operation)


def _writes_on_both_sides(node: Node) -> bool:
    return node.partner is not None and own_name(node.partner) == own_name(node)


def _leads_to(start: Node, goal: Source) -> bool:
    """Whether an unmatched op is computed from `goal` by unmatched ops alone."""
    reached = [start]
    for node in reached:
        if goal in node.inputs:
            return True
        if len(reached) < _MOST_OPS_BYPASSED:
            nearby = [*(source for source, _ in node.inputs), *node.children]
            reached += [other for other in nearby if other and not other.partner][:_MOST_OPS_BYPASSED]
    return False


class _Comparer:
    def __init__(self, before: Program, after: Program, brief: bool) -> None:
        self._programs = before, after
        self._likeness = Likeness(before, after, brief)
        self._before, self._after = Graph(before, self._likeness), Graph(after, self._likeness)
        match(self._before, self._after)
        self._replacements: dict[Source, Source] = {}
        self._found: dict[Operation, list[Difference]] = {}
        self._writes: dict[Node, Writes] = {}
        for graph in (self._before, self._after):
            self._writes.update(graph.writes_seen(_writes_on_both_sides))

    def run(self, shapes: Mapping[Operation, str]) -> Comparison:
        before, after = self._programs
        partners = {after.module: before.module}
        namesakes: dict[Value, Value] = {}
        for old in paced(self._before.nodes):
            if new := old.partner:
                namesakes.update(zip(new.values, old.values, strict=False))
                if isinstance(old.subject, Operation) and isinstance(new.subject, Operation):
                    partners[new.subject] = old.subject
                    self._note(old.subject, [*self._of_both(old, new), *self._of_ops(old, new)])
        self._compare_arguments(partners)
        self._compare_order("inputs", INPUT_OPS, partners)
        self._compare_order("outputs", (FETCH,), partners)
        for op, was, now in changed_shapes(partners, shapes):
            self._note(op, [Difference("spelled", "symbolic shapes", was, now)])
        for (removed, index), (added, new_index) in self._replacements.items():
            if removed and added and not added.partner:
                namesakes.setdefault(added.values[new_index], removed.values[index])
        changed = [Changed(old, new, self._found[old]) for new, old in partners.items() if old in self._found]
        removed_ops, added_ops = _unmatched_ops(self._before), _unmatched_ops(self._after)
        lowered = sum(is_kernel(new) != is_kernel(old) for new, old in partners.items())
        return Comparison(
            before, after, removed_ops, added_ops, changed, partners, namesakes, self._likeness.exact, lowered
        )

    def _note(self, op: Operation, differences: list[Difference]) -> None:
        if differences:
            self._found.setdefault(op, []).extend(differences)

    def _compare_order(self, role: str, names: tuple[str, ...], partners: dict[Operation, Operation]) -> None:
        """`paddle.jit.load` binds inputs and outputs by their order. Only those of both sides count."""
        before, after = self._programs
        now = [partners[op] for op in after.block.ops if op.name in names and op in partners]
        kept = {op for op in now if op.block is before.block}
        places = {op: place for place, op in enumerate(filter(kept.__contains__, now), 1)}
        for place, op in enumerate(filter(kept.__contains__, before.block.ops), 1):
            if places[op] != place:
                self._note(op, [Difference("count", f"position among the {role}", place, places[op])])

    def _compare_arguments(self, partners: dict[Operation, Operation]) -> None:
        for old in paced(self._before.nodes):
            if isinstance(argument := old.subject, Argument) and old.name == "^":
                new = old.partner
                if not (new and isinstance(new.subject, Argument)):
                    self._note(argument.op, [Difference("argument", None, argument, None, argument)])
                    continue
                found = list(self._of_both(old, new))
                if old.gist != new.gist or argument.keyword != new.subject.keyword:
                    positions = position_of(argument), position_of(new.subject)
                    if positions[0] != positions[1]:
                        found.append(Difference("count", "position", *positions))
                self._note(argument.op, [difference._replace(argument=argument) for difference in found])
        for new in self._after.nodes:
            if isinstance(argument := new.subject, Argument) and not new.partner and argument.op in partners:
                self._note(partners[argument.op], [Difference("argument", None, None, argument)])

    def _of_both(self, old: Node, new: Node) -> Iterator[Difference]:
        """The differences that two ops and two block arguments can both have."""
        likeness = self._likeness
        if old.attributes != new.attributes:
            for name in sorted({*old.attributes, *new.attributes}):
                attributes = old.attributes.get(name), new.attributes.get(name)
                if not likeness.same_attribute(*attributes):
                    yield Difference("attribute", name, *attributes)
        for value, other in zip(old.values, new.values, strict=False):
            types = likeness.type(value), likeness.type(other)
            if not likeness.same_type(*types):
                yield Difference("type", value, *types)
        if len(old.values) != len(new.values):
            yield Difference("count", "results", len(old.values), len(new.values))
        if (old.parent and (old.parent.partner or old.parent), old.place) != (new.parent, new.place):
            places = [node.parent and (node.parent.subject, node.place) for node in (old, new)]
            yield Difference("block", None, places[0], places[1])

    def _of_ops(self, old: Node, new: Node) -> Iterator[Difference]:
        first, second = old.subject, new.subject
        assert isinstance(first, Operation) and isinstance(second, Operation)
        names = self._likeness.stated_name(first), self._likeness.stated_name(second)
        if names[0] != names[1]:
            yield Difference("spelled", "op", *names)
        if first.regions or second.regions:
            shapes = [[len(region.blocks) for region in op.regions] for op in (first, second)]
            if shapes[0] != shapes[1]:
                yield Difference("count", "blocks in each region", shapes[0], shapes[1])
        if len(old.inputs) != len(new.inputs):
            yield Difference("count", "operands", len(old.inputs), len(new.inputs))
        writes = self._writes.get(old, ()), self._writes.get(new, ())
        for index, (was, now) in enumerate(zip(old.inputs, new.inputs, strict=False)):
            if (was[0] and (was[0].partner or was[0]), was[1]) != now:
                if not self._follows_from_other_ops(was, now):
                    yield Difference("operand", index, first.operands[index], second.operands[index])
                continue
            if writes[0] != writes[1]:
                for counts in zip_longest(*(seen[index] if seen else () for seen in writes), fillvalue=0):
                    if counts[0] != counts[1]:
                        yield Difference("order", first.operands[index], counts[0], counts[1])
                        break
            yield from self._of_repeated_types(first, second, index)

    def _of_repeated_types(self, first: Operation, second: Operation, index: int) -> Iterator[Difference]:
        """Text repeats an operand's type, which matters only where it is not that of the definition."""
        types, deviates = [], False
        for op in (first, second):
            operand, stated = op.operands[index], op.operand_types or ()
            defined = self._likeness.type(operand) if operand else None
            repeated = stated[index] if index < len(stated) else defined
            deviates |= repeated is not defined or isinstance(operand, Unresolved)
            types.append(repeated)
        if deviates and not self._likeness.same_type(*types):
            yield Difference("operand type", index, types[0], types[1])

    def _follows_from_other_ops(self, was: Source, now: Source) -> bool:
        """Whether the removed and added ops already tell why an operand is another value."""
        old, new = was[0], now[0]
        if not (old and new):
            return False
        if not _is_lone_op(old):  # an op was put in between
            return _is_lone_op(new) and old.partner is not None and _leads_to(new, (old.partner, was[1]))
        if _is_lone_op(new):  # a fusion
            return self._replacements.setdefault(was, now) == now
        # The op was bypassed, or merged with its twin.
        return new.partner is not None and (old.up == new.partner.up or _leads_to(old, (new.partner, now[1])))
