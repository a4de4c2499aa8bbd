"""Carries sizes through branches and loops."""

from collections.abc import Sequence

from pirls.analysis.sizes.algebra import (
    Dim,
    Symbol,
    ceiling,
    is_named,
    maximum,
    sole_atom,
    symbols_of,
    with_symbols,
)
from pirls.analysis.sizes.demands import Comparison
from pirls.analysis.sizes.step import Known, Sized, as_dim, depends_on_data
from pirls.analysis.sizes.walking import Walker
from pirls.dialects.effects import written_by
from pirls.ir.operations import Block, Operation, Value
from pirls.ir.types import TensorArray

# A comparison holds while `sign * (left - right) + shift` is above 0.
_MARGINS = {"less_than": (-1, 0), "less_equal": (-1, 1), "greater_than": (1, 0), "greater_equal": (1, 1)}
_PASSING_ON = ("pd_op.assign", "pd_op.cast", "pd_op.memcpy", "pd_op.reshape")
_MOST_ROUNDS = 12


class RegionWalker(Walker):
    def visit(self, op: Operation) -> None:
        if not op.regions:
            super().visit(op)
            return
        blocks, ends = op.blocks(), op.yields()
        if op.name == "pd_op.if" and len(op.operands) == 1 and len(blocks) == 2:
            self._branch(op, blocks)
        elif op.name == "pd_op.while" and len(blocks) == len(ends) == 1 and _is_sound(op, blocks[0], ends[0]):
            _Loop(self, op, blocks[0], ends[0]).run()
        else:
            with self.under.unless(None):
                for block in blocks:
                    self.walk(block)
            self.under.op = op
            super().visit(op)

    def number(self, value: Value | None) -> Dim | None:
        known = self.known(value)
        return (
            as_dim(known.contents[0])
            if isinstance(known, Sized) and len(known.contents or ()) == 1 and known.contents
            else None
        )

    def _branch(self, op: Operation, blocks: Sequence[Block]) -> None:
        truth, before, given, lists = self.number(op.operands[0]), self.lists, [], []
        truth = truth if truth is not None and is_named(truth) else None
        for skipped_at, block in enumerate(blocks):
            self.lists = {**before}
            with self.under.unless(None if truth is None else Comparison(truth, "==", skipped_at)):
                self.walk(block)
            last = block.ops[-1] if block.ops else None
            given.append([*map(self.known, last.operands if last and last.name == "cf.yield" else ())])
            lists.append(self.lists)
        self.under.op = op
        joined = {key: self._joined(known, lists[1].get(key), truth) for key, known in lists[0].items()}
        self.lists = {key: known for key, known in joined.items() if isinstance(known, Sized)}
        for result, one, other in zip(op.results, *given, strict=False):
            self.set(result, self._joined(one, other, truth) or self.declared(result))

    def _joined(self, one: Known, other: Known, truth: Dim | None) -> Known:
        if isinstance(truth, int) or one == other:
            return one if truth else other
        if not isinstance(one, Sized) or not isinstance(other, Sized):
            return None
        if one.is_placeholder or other.is_placeholder:
            return Sized((other if one.is_placeholder else one).dims)
        if len(one.dims) != len(other.dims):
            return None
        dims = self.either(one.dims, other.dims, truth)
        numbers = [[*map(as_dim, each.contents or (None,))] for each in (one, other)]
        if truth is None or one.dims != other.dims or None in (*numbers[0], *numbers[1]):
            return Sized(dims)
        first, second = ([n for n in each if n is not None] for each in numbers)
        return Sized(dims, self.either(first, second, truth))


def _numbers(known: Known) -> list[Dim | None]:
    return [*known.dims, *map(as_dim, known.contents or ())] if isinstance(known, Sized) else []


def _is_sound(loop: Operation, body: Block, end: Operation) -> bool:
    return len(loop.operands) == len(end.operands) == len(body.arguments) + 1 == len(loop.results) + 1


class _Loop:
    """Walks the body until what changes has become symbols. One that grows by a fixed step can be counted."""

    def __init__(self, walker: RegionWalker, op: Operation, body: Block, end: Operation) -> None:
        self._walker, self._under, self._op, self._body, self._end = walker, walker.under, op, body, end
        self._starts: dict[Symbol, Dim | None] = {}  # None for what a placeholder leaves open

    def run(self) -> None:
        walker, op, body = self._walker, self._op, self._body
        truth, margin = walker.number(op.operands[0]), self._margin(op.operands[0])
        carried: dict[Value, Known] = {
            argument: walker.known(start)
            for argument, start in zip(body.arguments, op.operands[1:], strict=True)
            if not isinstance(argument.type, TensorArray)
        }
        state: dict[Value, Known] = {**carried, **walker.lists}
        for inner in op.walk():
            for value in written_by(inner):
                walker.forget_contents(value)
        excuse = Comparison(truth, "==", 0) if truth is not None and is_named(truth) else None
        for _ in range(_MOST_ROUNDS):
            walker.lists = {k: v for k, v in state.items() if k not in carried and isinstance(v, Sized)}
            for argument in carried:
                walker.set(argument, state[argument] or walker.declared(argument))
            with self._under.unless(excuse):
                walker.walk(body)
            self._under.op = op
            given: dict[Value, Known] = dict(
                zip(body.arguments, map(walker.known, self._end.operands[1:]), strict=True)
            )
            after = {key: given[key] if key in carried else walker.lists.get(key) for key in state}
            if (wider := {key: self._widened(state[key], after[key]) for key in state}) == state:
                break
            state = wider
        else:
            state = after = dict.fromkeys(state)
        finals = self._finals(state, after, margin)
        ended = {key: self._ended(known, after[key], finals) for key, known in state.items()}
        walker.lists = {key: known for key, known in ended.items() if key not in carried and known}
        for start in op.operands[1:]:
            walker.forget_contents(start)
        for argument, result in zip(body.arguments, op.results, strict=True):
            walker.set(result, ended.get(argument) or walker.declared(result))

    def _changing(self, start: Dim | None) -> Dim:
        [symbol] = (size := self._under.symbol("data")).symbols
        self._starts[symbol] = start
        return size

    def _widened(self, old: Known, new: Known) -> Known:
        if not isinstance(old, Sized) or not isinstance(new, Sized):
            return old if old == new else None
        if old.is_placeholder:
            return old
        if old.dims == (0,) and len(new.dims) > 1:  # an empty list gets its first element
            return Sized(
                (self._changing(0), *(dim if is_named(dim) else self._changing(None) for dim in new.dims[1:]))
            )
        if len(old.dims) != len(new.dims):
            return None
        pairs = zip(old.dims, new.dims, strict=True)
        dims = tuple(a if a == b or sole_atom(a) in self._starts else self._changing(a) for a, b in pairs)
        if old.contents == new.contents:
            return Sized(dims, old.contents)
        match [*map(as_dim, old.contents or ())], [*map(as_dim, new.contents or ())]:
            case [a], [b] if a is not None and b is not None and self._under.is_at_least(b, a):
                if sole_atom(a) in self._starts:
                    return Sized(dims, old.contents)
                return Sized(dims, (self._changing(a),) if self._under.is_at_least(a, 0) else None)
        return Sized(dims)

    def _margin(self, condition: Value | None) -> Dim | None:
        while condition and condition.op.name in _PASSING_ON and condition.op.operands:
            condition = condition.op.operands[0]
        if not condition or not (form := _MARGINS.get(condition.op.name.removeprefix("pd_op."))):
            return None
        left, right = (*map(self._walker.number, condition.op.operands), None, None)[:2]
        return None if left is None or right is None else form[0] * (left - right) + form[1]

    def _finals(
        self, state: dict[Value, Known], after: dict[Value, Known], first: Dim | None
    ) -> dict[Symbol, Dim]:
        """What the symbols that can be counted come to in the end."""
        steps: dict[Symbol, tuple[Dim, Dim]] = {}
        for key, old in state.items():
            for was, now in zip(_numbers(old), _numbers(after[key]), strict=False):
                if was is None or now is None or not isinstance(symbol := sole_atom(was), Symbol):
                    continue
                if (start := self._starts.get(symbol)) is not None and is_named(now - was):
                    steps[symbol] = start, now - was
        turns = self._turns(steps, first)
        return {symbol: start + step * turns for symbol, (start, step) in steps.items()}

    def _turns(self, steps: dict[Symbol, tuple[Dim, Dim]], first: Dim | None) -> Dim:
        later, turn = self._margin(self._end.operands[0]), self._under.symbol("unknown")
        if first is not None and later is not None:
            at_turn = with_symbols(
                later, {symbol: start + step * turn for symbol, (start, step) in steps.items()}
            )
            fall = first - with_symbols(at_turn, dict.fromkeys(symbols_of(turn), 0))
            if isinstance(fall, int) and fall > 0 and at_turn == first - fall * (turn + 1):
                return self._under.simplified(maximum(ceiling(first, fall), 0))
        condition = self._end.operands[0]
        return self._under.symbol("data" if condition and depends_on_data(condition) else "unknown")

    def _ended(self, known: Known, last: Known, finals: dict[Symbol, Dim]) -> Sized | None:
        if isinstance(known, Sized) and known.is_placeholder:
            known, finals = last, {}
        if not isinstance(known, Sized):
            return None

        def ended(dim: Dim) -> Dim:
            dim = with_symbols(dim, finals)
            return (
                self._under.simplified(dim)
                if symbols_of(dim).isdisjoint(self._starts)
                else self._under.another(dim)
            )

        contents = [each if (dim := as_dim(each)) is None else ended(dim) for each in known.contents or ()]
        return Sized(
            tuple(map(ended, known.dims)), tuple(contents) if contents and known is not last else None
        )
