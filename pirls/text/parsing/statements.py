"""A logical line, and how Lark's tree of one becomes its meaning."""

import re
from typing import Literal, NamedTuple

from pirls.base.findings import BadSyntax
from pirls.base.wording import counted, shortened
from pirls.dialects.descriptors import OpForm
from pirls.dialects.registry import op_form
from pirls.dialects.releases import NEWEST
from pirls.ir.operations import Block, Elidable, Operation
from pirls.ir.types import Type
from pirls.text.parsing.constants import extras_of, field_of, string_of, type_of, written_value
from pirls.text.parsing.grammar import (
    QUOTED,
    Node,
    child,
    extent,
    first_node,
    first_token,
    has_ellipsis,
    is_elided,
    nodes,
    parse,
    syntax_error_at,
    tokens,
)
from pirls.text.parsing.heads import keyword_in
from pirls.text.parsing.literals import Literal as WrittenLiteral
from pirls.text.parsing.literals import Written
from pirls.text.parsing.short_ops import Call

Kind = Literal[
    "op",
    "open",
    "close",
    "else",
    "arguments",
    "keywords",
    "keyword",
    "symbolic",
    "elision",
    "blank",  # or a comment
    "header",
    "prose",  # anything else; an error between a program's braces
]
_QUOTED_OR_COMMENT = re.compile(rf"{QUOTED}|//.*")
_SETTING = re.compile(r"(?=\S)([^\s=]*)=?(\S*)")
_PRE_3_0 = re.compile(
    r"\b(?:builtin|pd_op|pd)\.tensor<|\(pd(?:_op)?\.(?:DataType|Place)\)\w|\b(?:array|IntArray)\[|\bvec<"
    r"|\bis_persisable:|\bmesh: \{shape: "
)
PRE_3_0_NAMES = ("pd.", "phi.kernel", "builtin.get_parameter")  # how they start


def predates_3_0(text: str) -> bool:
    """Whether the text has a spelling from before Paddle 3.0."""
    # These marks are quicker to find than the spellings themselves.
    is_marked = ".tensor<" in text or "(pd" in text or "rray[" in text or "vec<" in text
    is_marked = is_marked or "persisable" in text or "mesh: {" in text
    return is_marked and bool(_PRE_3_0.search(text) and _PRE_3_0.search(_QUOTED_OR_COMMENT.sub('""', text)))


def comments_in(text: str) -> list[str]:
    return [found for found in _QUOTED_OR_COMMENT.findall(text) if found.startswith("//")]


def code_of(text: str) -> str:
    """A line without its comment, and without the space at its end."""
    last = [*_QUOTED_OR_COMMENT.finditer(text)][-1:]
    is_commented = last and last[0][0].startswith("//") and last[0].end() == len(text)
    return text[: last[0].start() if is_commented else None].rstrip()


class Entries:
    """The attributes between one pair of braces. Lines that spell them alike share one object."""

    __slots__ = ("_values", "elided")

    def __init__(self, values: dict[str, Written], elided: bool = False) -> None:
        self._values = values
        self.elided = elided

    @property
    def values(self) -> dict[str, Written]:
        return self._values


class Relabelled(Entries):
    """Entries that differ from others only in one string, such as the name of a parameter or a layer."""

    __slots__ = ("name", "others", "string")

    def __init__(self, others: Entries, name: str, string: str) -> None:
        self.others, self.name, self.string, self.elided = others, name, string, others.elided

    @property
    def values(self) -> dict[str, Written]:
        return {**self.others.values, self.name: WrittenLiteral("string", self.string)}


NO_ENTRIES = Entries({})


class OpTypes(NamedTuple):
    """The types that an op's line states. None where it does not."""

    operands: tuple[Type, ...] | None = None
    results: tuple[Type, ...] | None = None


class WrittenArgument(NamedTuple):
    """A block's argument, as its line states it."""

    name: str
    entries: Entries
    type: Type | None
    keyword: str | None


class Details(NamedTuple):
    """What only a few statements have. The rest share `NO_DETAILS`."""

    form: OpForm = "generic"
    opens: bool = False  # the line ends in the brace that opens a region
    is_pre_3_0: bool = False
    elided: bool = False
    elided_parts: tuple[Elidable, ...] = ()
    order: tuple[str, ...] | None = None
    blocks: tuple[int, ...] | None = None
    arguments: tuple[WrittenArgument, ...] = ()
    syntax_error: BadSyntax | None = None
    is_short: bool = False  # a short op, or a full one without its types. It is broken until it is expanded.
    call: Call | None = None  # a short op's arguments


NO_DETAILS = Details()
NO_TYPES = OpTypes()


class Statement:
    """One logical line: an op, a brace, a comment or prose. An op may be wrapped over several lines."""

    __slots__ = (
        "block",
        "details",
        "entries",
        "kind",
        "line",
        "name",
        "op",
        "operands",
        "prefix",
        "results",
        "text",
        "types",
    )

    def __init__(
        self,
        kind: Kind,
        text: str,
        details: Details = NO_DETAILS,
        name: str = "",
        results: tuple[str, ...] = (),
        operands: tuple[str | None, ...] = (),
        entries: Entries = NO_ENTRIES,
        types: OpTypes = NO_TYPES,
    ) -> None:
        self.kind = kind
        self.text = text  # its lines, with what a log added to them masked
        self.details = details
        self.name = name
        self.results = results
        self.operands = operands
        self.entries = entries
        self.types = types
        self.line = 0
        self.prefix = 0  # how many of its first columns a log added
        self.op: Operation | None = None
        self.block: Block | None = None  # where an op on the next line would go

    @property
    def end_line(self) -> int:
        return self.line + self.text.count("\n") + 1

    @property
    def indent(self) -> int:
        return len(self.text) - len(self.text.lstrip())

    @property
    def margin(self) -> int:
        """The indentation as Paddle printed it."""
        return self.indent - self.prefix


def parse_statement(text: str) -> Statement:
    """Lark's reading of a whole logical line. Raises `BadSyntax`."""
    line = parse(text, "line")
    if not line.children:
        return Statement("blank", text)
    node = first_node(line)
    if node.data == "op":
        return _op(node, text)
    kind: Kind = str(node.data)  # type: ignore[assignment]
    arguments = tuple(_argument(found, kind != "arguments", text) for found in nodes(node, "argument"))
    return Statement(kind, text, Details(elided=bool(tokens(node, "ELLIPSIS")), arguments=arguments))


def entry_of(node: Node, text: str) -> tuple[str, Written]:
    name = string_of(first_token(node))
    if value := child(node, "value"):
        return name, written_value(value, text)
    bare = child(node, "bare")
    return name, WrittenLiteral("string", first_token(bare).strip() if bare else "")


def entries_of(node: Node | None, text: str) -> Entries:
    if node is None:
        return NO_ENTRIES
    if node.data != "attributes":
        raise syntax_error_at(node, "expected attributes in `{…}`")
    values: dict[str, Written] = {}
    attributes = nodes(node, "attribute")
    whole = [attribute for attribute in attributes if not is_elided(attribute, text)]
    for attribute in whole:
        name, value = entry_of(attribute, text)
        if name in values:
            raise syntax_error_at(first_node(attribute), f"the attribute `{shortened(name)}` is given twice")
        values[name] = value
    return Entries(values, bool(tokens(node, "ELLIPSIS")) or len(whole) < len(attributes))


def op_types_of(node: Node, text: str) -> OpTypes:
    """The types in a `signature`, or in a `branch`, which lists only results. A list with `...` is None."""
    lists = [
        None if is_elided(types, text) else tuple(type_of(type, text) for type in nodes(types, "type"))
        for types in nodes(node, "types")
    ]
    return OpTypes(*[None, None, *lists][-2:])


def _argument(node: Node, by_keyword: bool, text: str) -> WrittenArgument:
    name = str(first_token(node))
    extras = extras_of(node, ("type", "key") if by_keyword else ("type",))
    type = field_of(extras["type"], "type", text) if "type" in extras else None
    keyword = keyword_in(name) if by_keyword else None
    if "key" in extras:
        keyword = field_of(extras["key"], "str", text)
    return WrittenArgument(name, entries_of(child(node, "attributes"), text), type, keyword)


def _op(node: Node, text: str) -> Statement:
    defined, named, *used = nodes(node, "results", "name", "operands", "loop_operands", "carried")
    name = string_of(first_token(named))
    typed = child(node, "signature", "branch")
    opens = bool(tokens(typed or node, "OPEN"))
    form = _form(node, name, opens)
    written = [first_token(operand) for listed in used for operand in nodes(listed, "operand")]
    operands = tuple(str(t) if t.type == "VALUE" else None for t in written if t.type != "ELLIPSIS")
    results = tuple(map(str, tokens(defined, "VALUE")))
    extras = extras_of(node, ("order", "attributes", "types") if form == "loop" else ("order", "blocks"))
    entries = entries_of(extras.get("attributes") or child(node, "attributes"), text)
    if typed:
        types = op_types_of(typed, text)
    else:
        types = OpTypes(None, field_of(extras["types"], "types", text) if "types" in extras else None)
    if len(written) > len(operands):
        types = types._replace(operands=None)
    if tokens(defined, "ELLIPSIS"):
        types = types._replace(results=None)
    _match_counts("operand", len(operands), types.operands, used[0] if used else named)
    _match_counts("result", len(results), types.results, defined)
    details = Details(
        form,
        opens=opens,
        is_pre_3_0=predates_3_0(text)
        or name.startswith(PRE_3_0_NAMES)
        or (first_token(named).type, form) in (("WORD", "branch"), ("WHILE_2023", "branch"))
        or len(used) > 1
        or any(not child(attribute, "value") for attribute in node.find_data("attribute")),
        elided=has_ellipsis(text)
        and any(tokens(part, "ELLIPSIS", "ELIDED_TYPE", "ELIDED_REGION") for part in node.iter_subtrees()),
        order=field_of(extras["order"], "strs", text) if "order" in extras else None,
        blocks=field_of(extras["blocks"], "ints", text) if "blocks" in extras else None,
    )
    if details.elided:
        details = details._replace(elided_parts=_elided_parts(node, entries, len(written) > len(operands)))
    if first_token(named).type == "WORD" and form == "generic" and not child(node, "branch"):
        raise syntax_error_at(named, f'an op\'s name needs quotes: "{shortened(name)}"')
    return Statement("op", text, details, name, results, operands, entries, types)


def _elided_parts(node: Node, entries: Entries, lacks_operands: bool) -> tuple[Elidable, ...]:
    is_cut = bool(tokens(node, "ELLIPSIS"))
    parts: dict[Elidable, object] = {
        "results": tokens(first_node(node), "ELLIPSIS"),
        "operands": lacks_operands or (is_cut and not child(node, "operands")),
        "attributes": entries.elided or (is_cut and not child(node, "attributes")),
        "regions": is_cut or tokens(child(node, "branch") or node, "ELIDED_REGION"),
    }
    return tuple(part for part, is_found in parts.items() if is_found)


def _form(node: Node, name: str, opens: bool) -> OpForm:
    if child(node, "signature") or tokens(child(node, "branch") or node, "ELIDED_REGION"):
        return "generic"
    if tokens(node, "ELLIPSIS"):
        return ("loop" if op_form(name) == "loop" else "branch") if opens else "generic"
    return "branch" if child(node, "branch") else "loop"


def _match_counts(role: str, count: int, types: tuple[Type, ...] | None, where: Node) -> None:
    if types is not None and len(types) != count:
        message = f"this op has {counted(count, role)}, but {counted(len(types), f'{role} type')}"
        raise BadSyntax(message, *extent(where), unfinished=role == "result" and len(types) < count)


class Header(NamedTuple):
    """What the comment `// pir version=…` says of the program after it."""

    version: int | None = None
    trainable: bool = True


def read_header(text: str) -> Header:
    header = Header()
    for setting in _SETTING.finditer(text, text.index("pir") + len("pir")):
        name, value = setting.groups()
        if name == "version" and re.fullmatch(r"[1-9][0-9]{0,8}", value):
            header = header._replace(version=int(value))
        elif name == "trainable" and value in ("true", "false"):
            header = header._replace(trainable=value == "true")
        else:
            expected = "expected `version=` with a number from 1 up, or `trainable=` with true or false"
            if name == "version" and "." in value:
                expected = (
                    f"expected the JSON format's version, which is {NEWEST.version} for Paddle {NEWEST.name}"
                )
            raise BadSyntax(f"{expected}, but found `{shortened(setting[0])}`", *setting.span())
    return header
