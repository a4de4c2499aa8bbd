"""The rules on which input sizes a program takes. The work is in `pirls.analysis.sizes`."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from pirls.dialects.roles import given_name
from pirls.ir.problems import Problem
from pirls.lint.rule import Rule

if TYPE_CHECKING:
    from pirls.analysis.sizes.reasoning import Clash
    from pirls.analysis.sizes.table import Sizes

_ROWS = "tensor<-1x4xf32>"


def _with_a_slice(stride: int, start: int, op: str, attributes: str, result: str) -> str:
    """An input meets a part of its own rows."""
    bounds = "".join(
        f'(%{name}) = "pd_op.full_int_array" () {{dtype:int64,place:Place(cpu),value:[{value}]}}'
        " : () -> tensor<1xi64>\n"
        for name, value in (("start", start), ("end", 2147483647), ("stride", stride))
    )
    return (
        f'(%x) = "pd_op.data" () {{dtype:float32,name:"x",place:Place(cpu),shape:[-1,4]}} : () -> {_ROWS}\n'
        f'{bounds}(%part) = "pd_op.strided_slice" (%x, %start, %end, %stride) {{axes:[0]}}'
        f" : ({_ROWS}{', tensor<1xi64>' * 3}) -> {_ROWS}\n"
        f'(%y) = "pd_op.{op}" (%x, %part) {{{attributes}}} : ({_ROWS}, {_ROWS}) -> {result}'
    )


_PRODUCT = "matmul", "transpose_x:true,transpose_y:false", "tensor<4x4xf32>"
NO_SIZE_WORKS = Rule(
    "no-size-works",
    "error",
    "The program fails whatever sizes its inputs have. Types do not show this, since they have `-1` for "
    "every dynamic dim. It is not checked in a log, or in a program that has another error.",
    failing=_with_a_slice(1, 1, *_PRODUCT),
    passing=_with_a_slice(1, 0, *_PRODUCT),
)
ONLY_TINY_SIZES = Rule(
    "only-tiny-sizes",
    "warning",
    "Two sizes that an op needs to agree grow at different rates, so the program runs only on inputs of at "
    "most 64 along some dim. The usual cause is a stride on only one of two paths that meet again.",
    failing=_with_a_slice(2, 0, "add", "", _ROWS),
    passing=_with_a_slice(1, 0, "add", "", _ROWS),
)
SIZE_RULES = (NO_SIZE_WORKS.name, ONLY_TINY_SIZES.name)


def check_sizes(sizes: "Sizes") -> Iterator[Problem]:
    """Reports the first clash of sizes, since later ones may follow from it."""
    if not sizes.clashes:
        return
    first = sizes.clashes[0]
    fatal = next((clash for clash in sizes.clashes if not clash.is_met_by_tiny), None)
    need = f"`{first.op.name}` {_need(sizes, first)}"
    if fatal is first:
        beside = " that the ops before it take" * first.follows_rules
        yield NO_SIZE_WORKS.at(
            first.op, f"{need}, which fails at every input size{beside}{_key(sizes, first)}"
        )
    elif fatal:
        cause = f"{need}, which holds only for inputs that are too small for a later `{fatal.op.name}`"
        yield NO_SIZE_WORKS.at(first.op, f"no input size works: {cause}{_key(sizes, first)}")
    else:
        limits = {sizes.limit_of(clash): None for clash in sizes.clashes if clash.op is first.op}
        message = f"only tiny inputs work: {need}, so {' and '.join(limits)}{_key(sizes, first)}"
        yield ONLY_TINY_SIZES.at(first.op, message)


def _need(sizes: "Sizes", clash: "Clash") -> str:
    left, right = sizes.sides_of(clash)
    return {
        "==": f"needs the sizes {left} and {right} to match",
        ">=": f"needs the size {left} to be at least {right}",
        "%": f"needs the size {left} to be a multiple of {right}",
    }[clash.comparison.relation]


def _key(sizes: "Sizes", clash: "Clash") -> str:
    """The end of a message that says which dims the names in a clash stand for."""
    places = [
        f"{symbol.name} is dim {symbol.axis} of the input `{given_name(symbol.op)}`"
        for symbol in sizes.symbols_in(clash)
    ]
    return f" ({'; '.join(places)})" if places else ""
