"""Runs Lark over a line or a phrase, and says in a user's words what it would not take."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, Literal

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from pirls.base.findings import BadSyntax
from pirls.base.grammars import grammar_text
from pirls.base.wording import shortened
from pirls.ir.operations import MAX_NESTING

Node = Tree[Token]
Start = Literal["line", "attributes", "attribute", "signature", "type"]

QUOTED = r'e"(?:\\.|[^"\\])*"|"[^"]*(?:(?<=\\)"[^"]*)*"'
_BRACKET = re.compile(rf"{QUOTED}|([\[{{<])|([\]}}>])")
_UNESCAPED_QUOTE = re.compile(r'(?<!\\)"')
_DIGIT = re.compile(r"[2-9]|0(?!x)")
_FOUND = re.compile(rf"{QUOTED}|%?[\w.]+|->|.", re.DOTALL)
_OP_NAME = re.compile(r'[^"]*=\s*"[^"]*"(?: \[id:\d+\])?')
_OP_OF_2023 = re.compile(
    r'[^"]*"(?:pd\.\w+|phi\.kernel|builtin\.get_parameter|[\w.]+(?=".*\bpd\.tensor<))"[^"]*$'
)
_CUT_SHORT = re.compile(r"(?:\.{3}|…)\s*$")
_WHOLE_PARTS = re.compile(rf'(\s*\([^()]*\))(\s*\{{(?:{QUOTED}|[^"])*?\}}(?=\s*(?::|->)))?')

# The first terminal of a group stands for everything that can start the same thing.
_GROUPS = (
    ("PLACE", "an attribute value"),
    ("SHAPED", "a type"),
    ("KEY", "an attribute name"),
    ("VALUE", "a value such as `%0`"),
    ("WORD", "an op name in quotes"),
)
_WORDS = {
    "NUMBER": "a number",
    "INTS": "a list of integers",
    "OPEN": "`{` at the end of the line",
    "$END": "the end of the line",
    "_COND": "`cond=`",
    "_INPUTS": "`inputs=`",
    "ELSE": "`else`",
    "_IMAG": "`imag:`",
    "_MESH_SHAPE": "`mesh_shape:`",
    "DIM_NAMES_2024": "`, dim_names: […]}`",
    "_PROCESS_IDS": "`,process_ids:`",
    "_DIMS_MAPPINGS": "`,dims_mappings:`",
}
_EXPECTED: dict[tuple[int, ...], str] = {}
_MOST_REMEMBERED = 1024


@cache
def parser() -> Lark:
    starts = ["line", "unquoted", "attributes", "attribute", "signature", "type"]
    return Lark(
        grammar_text("pir"), parser="lalr", start=starts, keep_all_tokens=True, maybe_placeholders=False
    )


def parse(text: str, start: Start) -> Node:
    _refuse_deep_nesting(text)
    try:
        return parser().parse(text, start)
    except (UnexpectedToken, UnexpectedCharacters) as error:
        syntax_error = _explained(text, error)
    for other, rule in _other_readings(text) if start == "line" else ():
        try:
            return parser().parse(other, rule)
        except (UnexpectedToken, UnexpectedCharacters) as error:
            if rule == "unquoted":
                syntax_error = max(syntax_error, _explained(text, error), key=lambda found: found.start)
    raise syntax_error


def _other_readings(text: str) -> Iterator[tuple[str, str]]:
    """Texts to parse instead, with their start rules. Offsets into them hold for the line."""
    if _OP_OF_2023.match(text):
        yield text, "unquoted"
    name = _OP_NAME.match(text)
    if not (name and has_ellipsis(text)):
        return
    # A line can be shortened anywhere, so only its whole parts count.
    parts = _WHOLE_PARTS.match(text, name.end())
    if parts and parts[2] and has_ellipsis(re.sub(QUOTED, "", parts[2])):
        yield text[: parts.start(2)] + "{…}".rjust(len(parts[2])) + text[parts.end() :], "line"
    if _CUT_SHORT.search(text):
        yield text[: parts.end() if parts else name.end()] + "…", "line"


def with_ones(text: str) -> str:
    """The text with its digits as 1s. It parses as the text does, so like lines can share one parse."""
    return _DIGIT.sub("1", text)


def has_ellipsis(text: str) -> bool:
    return "..." in text or "…" in text


def has_open_string(text: str) -> bool:
    return len(_UNESCAPED_QUOTE.findall(text)) % 2 == 1


def _refuse_deep_nesting(text: str) -> None:
    if sum(map(text.count, "[{<")) <= MAX_NESTING:
        return
    depth = 0
    for match in _BRACKET.finditer(text):
        depth += bool(match[1]) - bool(match[2])
        if depth > MAX_NESTING:
            raise BadSyntax(f"brackets are nested more than {MAX_NESTING} deep", *match.span())


def _explained(text: str, error: Any) -> BadSyntax:
    at_end = isinstance(error, UnexpectedToken) and error.token.type == "$END"
    position = error.token.end_pos or 0 if at_end else error.pos_in_stream
    if has_open_string(text):
        quote = position if text[position : position + 1] == '"' else _opening_quote_before(text, position)
        if quote is not None:
            return BadSyntax("this string has no closing quote", quote, quote + 1, unfinished=True)
    expected = _expected(error.interactive_parser)
    if at_end:
        message = f"expected {expected}, but the line ends"
        return BadSyntax(message, max(position - 1, 0), position, unfinished=True)
    found = _FOUND.match(text, position)
    assert found
    return BadSyntax(f"expected {expected}, but found `{shortened(found[0], 30)}`", *found.span())


def _expected(stuck: Any) -> str:
    """What the parser could take next, in words. It is cached, since Lark tries every terminal for it."""
    states = tuple(stuck.parser_state.state_stack)
    words = _EXPECTED.get(states) or _in_words(stuck.accepts())
    if len(_EXPECTED) < _MOST_REMEMBERED:
        _EXPECTED[states] = words
    return words


def _opening_quote_before(text: str, position: int) -> int | None:
    """The quote of a string that was never closed, and so ran to the quote that opens the next one."""
    quotes = [match.start() for match in _UNESCAPED_QUOTE.finditer(text, 0, position)]
    if quotes and not _UNESCAPED_QUOTE.search(text, position) and '\\"' in text[quotes[-1] : position]:
        return quotes[-1]  # an escaped quote was taken for its end
    return quotes[-2] if len(quotes) > 1 and quotes[-1] == position - 1 else None


def _in_words(terminals: Iterable[str]) -> str:
    names = set(terminals)
    if "_KEYWORDS" in names:
        return 'an op, such as `(%1) = "pd_op.relu" (%0) {} : (tensor<4xf32>) -> tensor<4xf32>`'
    words = [next((words for first, words in _GROUPS if first in names), "")]
    for name in sorted(names - {"NULL_VALUE", *(["LSQB"] if "COLON" in names else [])}):
        pattern = None if name == "$END" else parser().get_terminal(name).pattern
        if pattern and pattern.type == "str" and len(pattern.value) <= 2 and pattern.value != "@{":
            words.append(f"`{pattern.value}`")
    if "PLACE" not in names:
        words += [phrase for name, phrase in _WORDS.items() if name in names]
    *others, last = [word for word in words if word] or ["something else"]
    return f"{', '.join(others)} or {last}" if others else last


def nodes(node: Node, *rules: str) -> list[Node]:
    return [child for child in node.children if isinstance(child, Tree) and child.data in rules]


def child(node: Node, *rules: str) -> Node | None:
    return next(iter(nodes(node, *rules)), None)


def is_elided(node: Node, text: str) -> bool:
    """Whether `...` stands for a type or a value anywhere in the node."""
    return has_ellipsis(text) and any(node.find_data("elided"))


def first_node(node: Node) -> Node:
    return next(child for child in node.children if isinstance(child, Tree))


def tokens(node: Node, *types: str) -> list[Token]:
    return [child for child in node.children if isinstance(child, Token) and child.type in types]


def first_token(node: Node | Token) -> Token:
    while isinstance(node, Tree):
        node = node.children[0]
    return node


def extent(node: Node | Token) -> tuple[int, int]:
    last = node
    while isinstance(last, Tree):
        last = next(child for child in reversed(last.children) if isinstance(child, Token) or child.children)
    return first_token(node).start_pos or 0, last.end_pos or 0


def syntax_error_at(node: Node | Token, message: str) -> BadSyntax:
    return BadSyntax(message, *extent(node))
