"""Short ways to write the programs that rule tests need."""

from pirls.dialects.releases import NEWEST
from pirls.documents.document import Document, Options

OPTIONS = Options(from_paddle=NEWEST)


def tensor(type):
    return type if "<" in type or "[" in type or type.startswith("cf.") else f"tensor<{type}>"


def op(name, results="", operands="", attributes=""):
    """Values are written `%name:type`, with spaces between them."""
    (defined, given), (used, taken) = (
        (", ".join(name for name, _ in pairs), ", ".join(tensor(type) for _, type in pairs))
        for pairs in ([value.split(":", 1) for value in values.split()] for values in (results, operands))
    )
    name = name if "." in name else f"pd_op.{name}"
    return f'({defined}) = "{name}" ({used}) {{{attributes}}} : ({taken}) -> {given}'


def kernel(name, results="", operands="", attributes=""):
    """The op as lowering leaves it."""
    attributes = ",".join(filter(None, [f'op_name:"pd_op.{name}"', attributes]))
    return op(name, results, operands, attributes).replace(f'"pd_op.{name}"', f'"{name}(phi_kernel)"', 1)


def given(value, name=None):
    """A parameter, which can have any type."""
    return op("builtin.parameter", value, "", f'parameter_name:"{name or value[1 : value.index(":")]}"')


def text_of(*lines):
    return "\n".join(["{", *lines, "}", ""])


def found(*lines, options=OPTIONS):
    """Each finding as `line severity rule`, counting the given lines from 1."""
    diagnostics = Document(text_of(*lines), options).diagnostics()
    return [f"{span.line} {severity} {rule}" for span, severity, rule, _ in diagnostics]
