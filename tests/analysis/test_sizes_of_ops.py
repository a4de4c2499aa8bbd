"""With its inputs' dims made dynamic, an op case's sizes agree with the shape functions at any size."""

import random

import pytest

from pirls.analysis.propagation import analyse
from pirls.analysis.sizes.algebra import is_named, with_symbols
from pirls.analysis.sizes.table import Sizes
from pirls.dialects.op_table import table_of
from pirls.dialects.roles import given_name, role_of
from pirls.ir.types import DenseTensor
from tests.targets.building import all_cases, built_case

pytestmark = pytest.mark.usefixtures("strict_shape_functions")

_ODD_CASE = "full_-refilled"  # it gives its operand another shape


def _dynamic(dims):
    """A lone number stays one."""
    return dims if dims == (1,) else tuple(dim and -1 for dim in dims)


def mistakes(program, shapes, draw):
    """`shapes` has dims that work, for each input."""
    table = table_of(program)
    sizes = Sizes(program, table, {value: _dynamic(dims) for value, dims in shapes.items()})
    own = {symbol: shapes[symbol.op.results[0]][symbol.axis] for symbol in sizes.symbols}
    if sizes.clashes or not all(demand.holds_at(own) for demand in sizes.demands):
        yield f"the rules refuse the case's own sizes: {[rule.text for rule in sizes.rules]} {sizes.clashes}"
        return
    changed = [{**own, symbol: draw.choice([1, size + 1, size * 3])} for symbol, size in own.items()]
    for point in [own, *draw.sample(changed, min(len(changed), 4))]:
        given = {
            value: value.type._replace(dims=tuple(with_symbols(dim, point) for dim in sizes.dims_of(value)))
            for value in sizes.inputs
        }
        values, place = analyse(program, table, given), [type.dims for type in given.values()]
        if point is own and place != [shapes[value] for value in given]:
            yield f"dims that differ share a name: {place}"
        if not all(demand.holds_at(point) for demand in sizes.demands):
            continue
        if any(op.block is not program.block for op in values.conflicts):
            continue  # it may not run
        if values.conflicts:
            yield f"the rules allow {place}, but: {[*values.conflicts.values()]}"
            continue
        for value in (value for op in program.block.ops for value in op.results if value.uses):
            dims, type = sizes.dims_of(value), values.type_of(value)
            if dims is not None and (not dims or any(map(is_named, dims))) and isinstance(type, DenseTensor):
                ours = [with_symbols(dim, point) if is_named(dim) else -1 for dim in dims]
                if len(ours) != len(type.dims) or any(
                    min(a, b) >= 0 and a != b for a, b in zip(ours, type.dims, strict=True)
                ):
                    yield f"at {place}, {value.op.name} gives {type.dims}, not {sizes.plain(value)}"
                    break


def mistakes_in_case(key):
    model = built_case(key)
    inputs = [op for op in model.ir.block.ops if role_of(op) == "input"]
    shapes = {op.results[0]: model.feed[given_name(op)].shape for op in inputs}
    return mistakes(model.ir, shapes, random.Random(key))


@pytest.mark.parametrize("part", range(4))
def test_op_cases(part):
    keys = [key for key in all_cases() if key.endswith("-0") and not key.startswith(_ODD_CASE)][part::4]
    found = [f"{key}: {line}" for key in keys for line in mistakes_in_case(key)]
    assert not found, "\n".join(found)
