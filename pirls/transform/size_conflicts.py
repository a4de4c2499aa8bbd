"""Says why a model cannot take some input shapes, and finds the nearest that it can."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import takewhile

from pirls.analysis.folding import spell_constant
from pirls.analysis.propagation import analyse, has_new_conflict
from pirls.analysis.shapes.tensors import UNKNOWN, spell_dims
from pirls.analysis.values import Values
from pirls.base.wording import shortened
from pirls.dialects.op_table import OpTable
from pirls.dialects.roles import given_name, role_of
from pirls.ir.editing import position_of
from pirls.ir.operations import Operation, Value
from pirls.ir.problems import Problem
from pirls.ir.program import Program
from pirls.ir.types import DenseTensor, Dims, Vector
from pirls.lint.rules.result_types import SHAPE_CONFLICT
from pirls.transform.size_ties import ties_of, varying_values

Shapes = Mapping[Value, DenseTensor]
Labels = Mapping[Value, str]  # what messages call values, in place of their own labels
_NEARBY = 4  # every size this close is tried; beyond, only multiples of the usual strides and windows
_STEPS = (7, 8, 10, 12, 14, 16, 28, 32, 64, 128, 224, 256)
_FARTHEST = 200  # ops to look back through for a constant


def explain_conflict(
    program: Program, table: OpTable, given: Shapes, before: Values, after: Values, labels: Labels
) -> list[Problem]:
    """Nothing if the program had all these conflicts before. Later ones mostly follow from the first."""
    causes = {op: str(conflict) for op, conflict in after.conflicts.items() if op not in before.conflicts}
    spills = {tie.op: tie.constant for tie in ties_of(program, before, after) if tie.spills}
    causes |= dict.fromkeys(spills, "its -1 would mix the new size into the batch")
    op = min(causes, key=position_of, default=None)
    if op is None:
        return []
    shown = [spell_dims(dims) for dims in _data_dims(op, table, after)]
    subject = op.name.partition(".")[2] + (f" of {' and '.join(shown[:4])}" if shown else "")
    message = f"with {_spelled(given)}, {subject}: {causes[op]}"
    if tie := spills.get(op) or _tying_constant(program, op, before, after):
        message += f"; {_described(tie, before, labels)} ties the model to its old size"
    if working := [*dict.fromkeys(map(_spelled, _nearest_shapes(program, table, given, before)))]:
        message += f"; the nearest that {'work are' if working[1:] else 'works is'} {' or '.join(working)}"
    return [Problem(SHAPE_CONFLICT.name, "error", message, op)]


def explain_ties(program: Program, before: Values, after: Values, labels: Labels) -> list[str]:
    """A warning about the first, for shapes that have no conflict."""
    tie = next(ties_of(program, before, after), None)
    if tie is None:
        return []
    (old,), (new,) = (map(spell_dims, _dims(tie.op.operands[0], each)) for each in (before, after))
    return [
        f"{_described(tie.constant, before, labels)} may tie the model to its old size: "
        f"it reshapes a tensor that was {old} and is now {new}; check the outputs at the new size"
    ]


def _spelled(shapes: Shapes) -> str:
    return " ".join(f"{shortened(given_name(v.op))}={','.join(map(str, t.dims))}" for v, t in shapes.items())


def _dims(value: Value | None, values: Values) -> list[Dims]:
    type = values.type_of(value)
    return [
        t.dims for t in (type.elements if isinstance(type, Vector) else [type]) if isinstance(t, DenseTensor)
    ]


def _data_dims(op: Operation, table: OpTable, values: Values) -> list[Dims]:
    signature = table.signature(op.name)
    ports = zip(signature.operands if signature else (), op.operands, strict=False)
    return [dims for port, value in ports if not port.constant for dims in _dims(value, values)]


def _nearest_shapes(program: Program, table: OpTable, given: Shapes, before: Values) -> Iterator[Shapes]:
    """A smaller and a larger one. Dims that change alike, such as a square's sides, stay alike."""
    changes = {
        value: [
            (axis == 0, *pair) for axis, pair in enumerate(zip(*_dims(value, before), new.dims, strict=True))
        ]
        for value, new in given.items()
    }
    groups = [*dict.fromkeys(change for each in changes.values() for change in each)]

    def shapes(sizes: Dims) -> Shapes:
        chosen = dict(zip(groups, sizes, strict=True))
        return {v: given[v]._replace(dims=tuple(chosen[c] for c in each)) for v, each in changes.items()}

    @cache
    def works(sizes: Dims) -> bool:
        if has_new_conflict(program, table, shapes(sizes), before.conflicts):
            return False
        is_fixed = any(0 < old != size for size, (_, old, _) in zip(sizes, groups, strict=True))
        return not (is_fixed and any(ties_of(program, before, analyse(program, table, shapes(sizes)))))

    def moved(sizes: Dims, index: int, direction: int) -> Dims:
        def resized(size: int) -> Dims:
            return (*sizes[:index], size, *sizes[index + 1 :])

        def fits(size: int) -> bool:
            return works(resized(size))

        _, old, new = groups[index]
        if old == new or new == UNKNOWN or fits(new):
            return resized(new)
        found = next(filter(fits, _candidates(old, new, direction)), None)
        if found is None:
            return sizes
        # Strides round, so 125 to 128 may all work. Only the roundest of those is not padded.
        run = [*takewhile(fits, range(found, max(found + direction * (_NEARBY + 1), 0), direction))]
        return resized(max(run, key=lambda size: size & -size) if len(run) <= _NEARBY else found)

    for direction in (-1, 1):
        sizes = tuple(old for _, old, _ in groups)
        for index in range(len(groups)):
            sizes = moved(sizes, index, direction)
        if all(size > 0 or new < 0 for size, (*_, new) in zip(sizes, groups, strict=True)) and works(sizes):
            yield shapes(sizes)


def _candidates(old: int, new: int, direction: int) -> list[int]:
    sizes = {old, *range(new - _NEARBY, new + _NEARBY + 1)}
    sizes.update((new // step + 1 if direction > 0 else (new - 1) // step) * step for step in _STEPS)
    return sorted(
        (size for size in sizes if size > 0 and (size - new) * direction > 0), reverse=direction < 0
    )


def _tying_constant(program: Program, conflicting: Operation, before: Values, after: Values) -> Value | None:
    """The nearest one that holds, or is shaped by, a size that the conflicting op no longer gets."""
    varying = varying_values(program)
    shape = conflicting.operands[-1] if conflicting.name == "pd_op.reshape" else None
    if shape in varying and after.contents_of(shape):  # it is computed in part, so the rest is at fault
        return shape
    lost: set[int] = set()
    reached = [conflicting]
    for op in reached:
        for value in filter(None, op.operands):
            for old, new in zip(_dims(value, before), _dims(value, after), strict=False):
                lost.update(a for a, b in zip(old, new, strict=False) if a != b and a > 0)
        is_direct = op is conflicting or (
            op.name == "builtin.combine" and op.results[0] in conflicting.operands
        )
        for value in filter(None, op.operands):
            if value in varying:
                if value.op not in reached and len(reached) < _FARTHEST:
                    reached.append(value.op)
                continue
            sizes = {n for n in before.contents_of(value) or () if type(n) is int and n > 1}
            shaped = is_direct and any(lost.intersection(dims) for dims in _dims(value, before))
            if shaped or (sizes and (sizes & lost or (op is conflicting and lost and "reshape" in op.name))):
                return _origin(value, before)
    return None


def _origin(value: Value, values: Values) -> Value:
    """The parameter that a constant was made from, if it is only reshaped or scaled."""
    source: Value | None = value
    for _ in range(_FARTHEST):
        if source is None or values.contents_of(source):
            break
        if role_of(source.op) == "parameter":
            return source
        source = next(iter(source.op.operands), None)
    return value


def _described(value: Value, values: Values, labels: Labels) -> str:
    shape = " and ".join(map(spell_dims, _dims(value, values)))
    if role_of(value.op) == "parameter":
        return f'the parameter "{shortened(given_name(value.op))}" ({shape})'
    constant = values.constant_of(value)
    shown = f"of {shape}" if constant is None else spell_constant(constant, 40)
    return f"the constant {shown} ({labels.get(value, value.label)}, from `{value.op.name}`)"
