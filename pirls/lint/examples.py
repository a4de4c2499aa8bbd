"""The pieces that the rules' examples are made of."""

from textwrap import indent

TENSOR = "tensor<2xf32>"
INPUT = f'(%0) = "pd_op.data" () {{dtype:float32,name:"x",place:Place(cpu),shape:[2]}} : () -> {TENSOR}'
HEADER = "// pir version=4 trainable=true\n"
EMPTY_JSON = """{"base_code": {"magic": "pir", "trainable": true, "version": 4},
 "program": {"regions": [{"#": "region_0", "blocks": [{"#": "block_0", "args": [], "ops": []}]}]}}"""


def unary(name: str, attributes: str = "", operand: int = 0) -> str:
    """The line of an op that reads one value and defines the next."""
    return f'(%{operand + 1}) = "pd_op.{name}" (%{operand}) {{{attributes}}} : ({TENSOR}) -> {TENSOR}'


def chain(*ops: str) -> str:
    """The input, and these lines after it."""
    return "\n".join([INPUT, *ops])


def braced(ops: str) -> str:
    return f"{{\n{indent(ops, '    ')}\n}}"


def noted(how: str, *ops: str) -> str:
    """A program of Paddle 3.3, under a comment that says how to try it."""
    return f"{HEADER}// {how}\n{braced(chain(*ops))}"


def checked_for(release: str, name: str, attributes: str = "") -> str:
    return noted(f"Checked with --paddle {release}", unary(name, attributes))


RELU = chain(unary("relu"))
