"""Makes a program of some ops of another: to see where it fails, or what a value holds."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from pirls.analysis.liveness import holds_weight
from pirls.analysis.sharing import Sharing
from pirls.analysis.values import Values
from pirls.base.findings import Error
from pirls.dialects.effects import CONSTANT_OPS, PICKING_OPS
from pirls.dialects.op_table import table_of
from pirls.dialects.registry import ELEMENT_TYPES, dtype_name
from pirls.dialects.roles import FETCH, given_name, role_of
from pirls.ir.cloning import Clone
from pirls.ir.editing import position_of, values_of
from pirls.ir.operations import Argument, Block, Operation, Unresolved, Value, best_type
from pirls.ir.program import Program
from pirls.ir.types import DenseTensor
from pirls.transform.building import Builder
from pirls.transform.editor import Editor
from pirls.transform.edits.outputs import changes_later
from pirls.transform.edits.twin_outputs import separate_twin_outputs
from pirls.weights.arrays import HeldWeight
from pirls.weights.parameters import saved_parameters

FILLER = "pirls_unused"  # the parameter that `with_weights` adds


def working_ops(block: Block) -> list[Operation]:
    """The ops that compute. The others come along where one of these needs them."""
    return [
        op for op in block.ops if not (_is_given(op) or role_of(op) or op.name in (*PICKING_OPS, "cf.yield"))
    ]


def _is_given(op: Operation) -> bool:
    return role_of(op) == "input" or holds_weight(op) or op.name in (*CONSTANT_OPS, "builtin.combine")


def is_tensor(value: Value) -> bool:
    return isinstance(best_type(value), DenseTensor)


def tensors_of(op: Operation) -> list[Value]:
    """The op's results that mean something, with those of a list. Paddle may leave unused ones unset."""
    picked = [value for pick in _picks_of(op) for value in pick.results]
    tensors = [*filter(is_tensor, (*op.results, *picked))]
    return [value for value in tensors if value.uses] or tensors[:1]


def _picks_of(op: Operation) -> list[Operation]:
    return [
        user
        for value in op.results
        for user in value.uses
        if user.name in PICKING_OPS and user.block is op.block
    ]


def _outer_operands(op: Operation) -> Iterator[Value]:
    inside = {value for each in (op, *op.walk()) for value in values_of(each)}
    return (value for each in (op, *op.walk()) for value in each.operands if value and value not in inside)


def with_weights(program: Program) -> Program:
    """The program, with a parameter added if it has none: Paddle's predictor needs one."""
    if saved_parameters(program):
        return program
    copy = Clone(program).program
    Editor(copy).add_parameter(FILLER, HeldWeight(DenseTensor(ELEMENT_TYPES["float32"], (1,)), bytes(4)))
    return copy


class Parts:
    """Cuts parts from a program. What a part takes from the rest becomes an input, typed by `values`."""

    def __init__(self, program: Program, values: Values, *, is_for_onednn: bool = False) -> None:
        self._program, self._values, self._is_for_onednn = program, values, is_for_onednn
        self._table = table_of(program)
        self._sharing = Sharing(program, self._table)
        self._taken = {*map(given_name, program.block.ops)}
        # Made-up inputs are seeded by name, so a value keeps its name in every part.
        self._numbers = {
            value: n for n, value in enumerate(v for op in program.walk() for v in values_of(op))
        }
        self._names = (f"%part_{number}" for number in count())

    def name_of(self, value: Value, kind: str) -> str:
        name = f"{kind}_{self._numbers[value]}"
        while name in self._taken:
            name += "_"
        return name

    def of(self, ops: Sequence[Operation], outputs: Mapping[str, Value] | None = None) -> Program:
        """The part with these ops of one block. Without `outputs`, it gives all that the rest takes."""
        kept, cut = self._with_needs(ops)
        whole = {each for op in kept for each in (op, *op.walk())}
        if outputs is None:
            leaving = (
                value
                for op in ops
                for value in tensors_of(op)
                if not (value.uses and whole.issuperset(value.uses))
            )
            outputs = {self._output_name(value): value for value in leaving}
        body, ends = [*map(self._stand_in, cut)], list[Operation]()
        copies = {value: copy for value in outputs.values() if (copy := self._copy(value, whole))}
        for op in sorted(kept, key=position_of):
            body += [op, *(copies[value] for value in op.results if value in copies)]
        for name, value in outputs.items():
            given = copies[value].results[0] if value in copies else value
            ends.append(self._made(FETCH, [given], name=name, col=len(ends)))
        # The outline only lists ops, which stay in their own program.
        outline = Program(self._program.version, self._program.trainable)
        outline.declarations, outline.weights = self._program.declarations, self._program.weights
        outline.block.splice(0, 0, [*body, *ends])
        clone = Clone(outline)
        for value in cut:
            clone.values[value].type = self._values.type_of(value)
        separate_twin_outputs(Editor(clone.program))
        return clone.program

    def _with_needs(self, ops: Iterable[Operation]) -> tuple[set[Operation], list[Value]]:
        kept, cut, pending = set[Operation](), dict[Value, None](), [*ops]
        while pending:
            if (op := pending.pop()) in kept:
                continue
            kept.add(op)
            pending += _picks_of(op)
            for value in _outer_operands(op):
                if isinstance(value, Argument | Unresolved) or (is_tensor(value) and not _is_given(value.op)):
                    cut[value] = None
                else:
                    pending.append(value.op)
        return kept, [value for value in cut if type(value) is not Value or value.op not in kept]

    def _copy(self, value: Value, ops: set[Operation]) -> Operation | None:
        """An op that copies an output, if a later op may overwrite it."""
        if self._is_for_onednn and _can_copy(value) and any(user in ops for user in value.uses):
            return self._made("pd_op.maximum", [value, value])
        return self._made("pd_op.assign", [value]) if changes_later(value, self._sharing) else None

    def _output_name(self, value: Value) -> str:
        own = next((given_name(op) for op in value.uses if role_of(op) == "output"), None)
        return own or self.name_of(value, "out")

    def _stand_in(self, value: Value) -> Operation:
        """Computed sizes stay what they were, since made-up ones would fit nothing."""
        type, contents = self._values.type_of(value), self._values.contents_of(value)
        if not isinstance(type, DenseTensor) or value not in self._numbers:
            raise Error(f"{value.label} is no tensor that the program defines, so it cannot be an input")
        told = {"shape": [max(dim, -1) for dim in type.dims], "dtype": dtype_name(type.dtype)}
        if contents and None not in contents:
            op = self._made("pd_op.assign_value", [], values=contents, place="cpu", **told)
        else:
            op = self._made("pd_op.data", [], name=self.name_of(value, "in"), place="undefined", **told)
        op.results = (value,)
        return op

    def _made(self, op_name: str, operands: Sequence[Value], **attributes: Any) -> Operation:
        return Builder(self._table, self._names).op(op_name, operands, attributes)


def _can_copy(value: Value) -> bool:
    """Whether `maximum` of the value and itself can copy it."""
    return isinstance(value.type, DenseTensor) and value.type.dtype.kind in ("f32", "f64", "i32", "i64")
