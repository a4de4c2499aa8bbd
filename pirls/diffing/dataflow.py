"""A program as a graph with no value names and no order, and fingerprints of each node's place in it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence

from pirls.base.pacing import paced
from pirls.dialects.effects import RESHAPING_OPS, SHARING_OPS, VECTOR_OPS, in_place_pairs, is_in_place
from pirls.dialects.op_table import table_of
from pirls.dialects.placement import original_name
from pirls.diffing.likeness import Likeness
from pirls.ir.operations import NO_ATTRIBUTES, Argument, Block, Operation, Unresolved, Value, type_is_stated
from pirls.ir.program import Program

_MOST_REFINEMENTS = 4
_VIEWS = SHARING_OPS - {*RESHAPING_OPS}  # a reshape shares only what nothing else reads


class Node:
    """An op, a block argument, or a value that is used but not defined.

    Its fingerprints only guide the matching, so a collision cannot hide a difference.
    """

    __slots__ = (
        *("attributes", "children", "colour", "down", "gist", "index", "inputs", "label", "name"),
        *("parent", "partner", "place", "subject", "up", "users", "values"),
    )

    def __init__(self, subject: Operation | Value, name: str, values: Sequence[Value], index: int) -> None:
        self.subject = subject
        self.name = name
        self.values = values
        self.index = index  # after those of its parent and its inputs
        self.attributes = NO_ATTRIBUTES
        self.inputs: Sequence[tuple[Node | None, int]] = ()  # with the number of the result
        self.users: list[tuple[Node, int, int]] = []  # with the numbers of the operand and the result
        self.parent: Node | None = None
        self.place = 0  # which of the parent's blocks
        self.children: Sequence[Node] = ()
        self.partner: Node | None = None
        self.gist = 0  # its name and attributes
        self.label = 0  # those and its types
        self.up = 0  # its label, and all that it depends on
        self.down = 0  # its label, and all that depends on it
        self.colour = 0  # the whole program, as seen from here


Source = tuple[Node | None, int]  # with the number of the result
Writes = tuple[tuple[int, ...], ...]  # for each operand, a count for each tensor in it


def own_name(node: Node) -> str:
    """Unlike `node.name`, it always tells an in-place op from its plain form."""
    if isinstance(node.subject, Operation) and is_in_place(original_name(node.subject)):
        return node.name.removesuffix("_") + "_"
    return node.name


def position_of(argument: Argument) -> str | int:
    return argument.owner.arguments.index(argument) if argument.keyword is None else argument.keyword


class Graph:
    def __init__(self, program: Program, likeness: Likeness) -> None:
        self.nodes: list[Node] = []
        self._table = table_of(program)
        self._likeness = likeness
        self._sources: dict[object, tuple[Node, int]] = {}
        self._blocks: dict[Block | None, tuple[Node | None, int]] = {}
        self._enter(program.block, None, 0)
        for op in paced(likeness.ops(program)):
            self._add_op(op)
        for node, writes in self.writes_seen(lambda _: True):
            node.up = hash(writes)
        _spread_up(self.nodes, "up", [hash((node.label, node.up)) for node in self.nodes])
        _spread_down(self.nodes, "down", [node.label for node in self.nodes])

    def _add(self, subject: Operation | Value, name: str, block: Block | None, extra: Hashable) -> Node:
        values = subject.results if isinstance(subject, Operation) else (subject,)
        node = Node(subject, name, values, len(self.nodes))
        self.nodes.append(node)
        likeness, of_attributes = self._likeness, 0
        if isinstance(subject, (Operation, Argument)):
            node.attributes, of_attributes = likeness.attributes(subject)
            for index, value in enumerate(values):
                self._sources[value] = node, index
        node.parent, node.place = self._blocks.get(block, (None, 0))
        if node.parent and isinstance(node.parent.children, list):
            node.parent.children.append(node)
        node.gist = hash((name, extra, of_attributes))
        # One form may state a loop's types while the other does not.
        of_loop = values and not likeness.exact and (name == "pd_op.while" or isinstance(subject, Argument))
        types = [likeness.type_key(v.type) for v in values if not of_loop and type_is_stated(v)]
        node.label = hash((node.gist, *types))
        return node

    def _add_op(self, op: Operation) -> None:
        inputs = [self._source(operand) for operand in op.operands]
        node = self._add(op, self._likeness.name(op), op.block, len(inputs))
        node.inputs = inputs
        for position, (source, result) in enumerate(inputs):
            if source:
                source.users.append((node, position, result))
        if op.regions:
            node.children = []
            for place, block in enumerate(op.blocks()):
                self._enter(block, node, place)

    def _enter(self, block: Block, parent: Node | None, place: int) -> None:
        self._blocks[block] = parent, place
        for index, argument in enumerate(block.arguments):
            self._add(argument, "^", block, index if argument.keyword is None else argument.keyword)

    def _source(self, value: Value | None) -> tuple[Node | None, int]:
        if value is None:
            return None, 0
        key = value.name if isinstance(value, Unresolved) else value
        if key not in self._sources:
            self._sources[key] = self._add(value, "?", None, None), 0
        return self._sources[key]

    def writes_seen(self, counts: Callable[[Node], bool]) -> Iterator[tuple[Node, Writes]]:
        """For ops that follow in-place ops: how many of those have overwritten each operand by then."""
        writes: Counter[Source] = Counter()
        storage: dict[Source, tuple[Source, ...]] = {}  # the tensors that a value stands for, if not itself

        def tensors_of(source: Source) -> tuple[Source, ...]:
            return storage.get(source, (source,))

        for node in self.nodes:
            if node.name in VECTOR_OPS:
                tensors = tuple([tensor for source in node.inputs for tensor in tensors_of(source)])
                storage.update(((node, result), held) for result, held in _passed_on(node, tensors))
                continue
            if writes:
                seen = tuple([tuple([writes.get(t, 0) for t in tensors_of(s)]) for s in node.inputs])
                if any(map(any, seen)):
                    yield node, seen
            name = own_name(node)
            if name in _VIEWS and node.inputs:
                storage[node, 0] = tensors_of(node.inputs[0])
            if is_in_place(name) and counts(node):
                for result, operand in in_place_pairs(self._table.signature(name)):
                    for source in node.inputs[operand : operand + 1]:
                        if source[0]:
                            storage[node, result] = tensors_of(source)
                            writes.update(tensors_of(source))


def _passed_on(node: Node, tensors: tuple[Source, ...]) -> Iterator[tuple[int, tuple[Source, ...]]]:
    """The tensors that each result of a `combine`, `split` or `slice` shares with its operands."""
    if node.name == "builtin.combine":
        yield 0, tensors
        return
    index = node.attributes.get("index")
    first = index.value if index and index.kind == "i32" else 0
    for result in range(len(node.values)):
        # The elements of a vector that an op computed are tensors of their own.
        if shared := tensors[first + result : first + result + 1]:
            yield result, shared


def _spread_up(nodes: list[Node], field: str, prints: list[int]) -> None:
    for node in paced(nodes):
        inputs = [(prints[source.index], result) if source else 0 for source, result in node.inputs]
        parent = prints[node.parent.index] if node.parent else 0
        prints[node.index] = found = hash((prints[node.index], parent, node.place, *inputs))
        setattr(node, field, found)


def _spread_down(nodes: list[Node], field: str, prints: list[int]) -> None:
    for node in paced(reversed(nodes)):
        below = [hash((prints[user.index], operand, result)) for user, operand, result in node.users]
        below += [hash((prints[child.index], child.place)) for child in node.children]
        prints[node.index] = found = hash((prints[node.index], *sorted(below)))
        setattr(node, field, found)


def colour(before: Graph, after: Graph) -> None:
    """Tells twins apart by their users, their users' other inputs and so on, while that separates any."""
    for node in (*before.nodes, *after.nodes):
        node.colour = hash((node.up, node.down))
    known = 0
    for _ in range(_MOST_REFINEMENTS):
        colours, others = ({node.colour for node in graph.nodes} for graph in (before, after))
        # Where the programs differ, a wider view would only make every node look different.
        if len(colours) in (known, len(before.nodes)) or colours != others:
            return
        known = len(colours)
        for graph in (before, after):
            _spread_down(graph.nodes, "colour", [node.colour for node in graph.nodes])
            _spread_up(graph.nodes, "colour", [node.colour for node in graph.nodes])
