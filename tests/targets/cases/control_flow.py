"""Regions are written as text, in which `T` is the type of the inputs and `B` that of a condition."""

import re
from textwrap import indent

import numpy as np

import pirls
from tests.targets.building import case

TYPES = {"N": "tensor<1xi64>", "B": "tensor<1xb>", "A": "pd_op.tensor_array<f32>"}


def from_text(b, text, outputs):
    b.program = pirls.loads(f"// pir version=4 trainable=true\n{{\n{indent(text, '    ')}\n}}\n")
    found = {value._value.label: value for op in b.program.walk() for value in op.results}
    return [found[name] for name in outputs.split()]


def written(b, count, body, outputs="%1 %2", shape=(-1, 3)):
    """The text may use %x and %y, the count %n, %zero and %one."""
    sizes, dims = [2 if dim < 0 else dim for dim in shape], str([*shape]).replace(" ", "")
    b.feed = {"x": b.array(sizes), "y": b.array(sizes), "n": np.array([count])}
    types = TYPES | {"T": f"tensor<{'x'.join(map(str, shape))}xf32>"}
    data = (
        '(%{0}) = "pd_op.data" () {{name:"{0}",shape:{1},dtype:{2},place:Place(undefined:0)}} : () -> {3}\n'
    )
    full = '(%{}) = "pd_op.full" () {{shape:[1],value:{},dtype:int64,place:Place(cpu)}} : () -> N\n'
    text = data.format("x", dims, "float32", "T") + data.format("y", dims, "float32", "T")
    text += data.format("n", "[1]", "int64", "N") + full.format("zero", 0) + full.format("one", 1) + body
    return from_text(b, re.sub(r"\b[TNBA]\b", lambda found: types[found[0]], text), outputs)


@case("if", draws=2)
def outer_values(b):
    return written(
        b,
        b.pick(0, 1),
        """(%c) = "pd_op.less_than" (%zero, %n) {} : (N, N) -> B
        (%1, %2) = "pd_op.if" (%c) {} -> T, T {
            (%0) = "pd_op.tanh" (%x) {} : (T) -> T
            () = "cf.yield" (%0, %y) {} : (T, T) ->
        } else {
            (%3) = "pd_op.add" (%x, %y) {} : (T, T) -> T
            () = "cf.yield" (%3, %3) {} : (T, T) ->
        }""",
    )


def loop(body):
    """The body may use %i, %a and %b, and gives %p and %q in the place of the last two."""
    return f"""(%c) = "pd_op.less_than" (%zero, %n) {{}} : (N, N) -> B
        (%0, %1, %2) = "pd_op.while" (cond=%c, inputs=%zero, %x, %y) {{
        ^%i, %a, %b
            {body}
            (%next) = "pd_op.add" (%i, %one) {{}} : (N, N) -> N
            (%more) = "pd_op.less_than" (%next, %n) {{}} : (N, N) -> B
            () = "cf.yield" (%more, %next, %p, %q) {{}} : (B, N, T, T) ->
        }}"""


@case("while")
def shifted(b):
    text = loop('(%p) = "pd_op.add" (%a, %b) {} : (T, T) -> T')
    return written(b, b.pick(3, 0, 1), text.replace("%q", "%a"))


@case("while", draws=2)
def swapped(b):
    return written(b, b.pick(3, 2), loop("").replace("%p", "%b").replace("%q", "%a"))


@case("while", draws=2)
def outer_value(b):
    text = loop('(%p) = "pd_op.add" (%a, %b) {} : (T, T) -> T')
    return written(b, b.pick(3, 0), text.replace("%q", "%x"))


@case("while", draws=1)
def one_value_twice(b):
    return written(b, 3, loop('(%p) = "pd_op.add" (%a, %b) {} : (T, T) -> T').replace("%q", "%p"))


def appended(x):
    return f"""(%at_{x}) = "pd_op.array_length" (%array) {{}} : (A) -> N
        (%with_{x}) = "pd_op.array_write_" (%array, %{x}, %at_{x}) {{}} : (A, T, N) -> A
        """


def filled_array():
    text = '(%array) = "pd_op.create_array" () {dtype:float32} : () -> A\n' + appended("x")
    body = '(%p) = "pd_op.add" (%a, %b) {} : (T, T) -> T\n' + appended("p")
    return text + loop(body).replace("%q", "%a") + "\n"


@case("create_array array_write_ array_read array_length", draws=1)
def array(b):
    text = """(%read) = "pd_op.array_read" (%array, %one) {} : (A, N) -> T
        (%length) = "pd_op.array_length" (%array) {} : (A) -> N"""
    return written(b, 3, filled_array() + text, "%read %length")


@case("array_to_tensor", draws=4)
def joined(b):
    axis, use_stack = b.pick((0, True), (0, False), (1, True), (1, False))
    types = f"tensor<{'-1x' * (2 + use_stack)}f32>, tensor<-1xi32>"
    attributes = f"axis:{axis},use_stack:{str(use_stack).lower()}"
    text = f'(%all, %sizes) = "pd_op.array_to_tensor" (%array) {{{attributes}}} : (A) -> {types}'
    return written(b, b.draw.randint(1, 3), filled_array() + text, "%all")


@case("while", draws=1)
def around_a_convolution(b):
    """oneDNN leaves its result in a layout of its own."""
    given = "dilations:[1,1],groups:1,paddings:[1,1],strides:[1,1],"
    given += 'data_format:"NCHW",padding_algorithm:"EXPLICIT"'
    body = f"""(%v) = "pd_op.conv2d" (%a, %y) {{{given}}} : (T, T) -> T
            (%p) = "pd_op.tanh" (%v) {{}} : (T) -> T"""
    return written(b, 2, loop(body).replace("%q", "%b"), "%1", shape=[3, 3, 3, 3])
