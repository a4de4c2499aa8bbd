"""Splits lines into statements. Nothing here raises: a line that cannot be read is a statement too."""

import re
from collections.abc import Iterable, Sequence

from pirls.base.findings import BadSyntax
from pirls.base.wording import shortened
from pirls.text.lines.masking import Prefixes, masked, split_prefix, uncoloured
from pirls.text.parsing.fast_path import quick_statement
from pirls.text.parsing.grammar import QUOTED, has_open_string
from pirls.text.parsing.heads import head_of
from pirls.text.parsing.short_ops import SHORT_HEAD, parse_call
from pirls.text.parsing.statements import Details, Kind, Statement, code_of, parse_statement

OP_START = re.compile(r"\s*\(\s*(?:%[^()\"]*)?\)\s*=")
FENCE = re.compile(r"\s*(?:```|~~~)")
# No statement runs on into such a line, so one open quote cannot swallow the file.
_ANCHOR = re.compile(
    rf'{OP_START.pattern}|{FENCE.pattern}|\s*===|[^"]*=\s*(?:"\w|\{{\s*$)|\s*\}}\s*(?:else\s*\{{\s*)?(?://.*)?$'
)
_ELISION = re.compile(r'\s*(?://\s*)?[(\[]?(?:\.{3}|…)[^"]*$')
_QUOTED_OR_DOTS = re.compile(rf"{QUOTED}|//.*|(\.{{3}}|…)")
_DAMAGED_OP = re.compile(r'\s*(?:\(\s*)?%|\s*\(\s*\)|[^"]*[)=]\s*"\w+[.(]')
_BARE_RESULTS = re.compile(r"\s*(%(?:[^()\"={}]*[^()\"={}\s])?)\s*=")
_DAMAGED_ELSE = re.compile(r"\s*\}\s*el|\s*else\s*\{")
_HEADER = re.compile(r"\s*//\s*pir\s+\w+=")
_ENDS_IN_BRACE = re.compile(r"\{\s*(?://.*)?$")
_LOOP_OR_BRANCH = re.compile(r"pd_op\.(?:if|while|pylayer)|cinn_op\.(?:group|fusion)")
# The pass that infers symbolic shapes logs each op so, with its own names for values.
SHAPE_TRACE = re.compile(r'\s*\([^()"]*\) = "[\w.]+\(op_\d+\)"')
_MOST_WRAPS = 64  # each costs a parse of everything before it


def is_anchor(line: str, prefixes: Prefixes) -> bool:
    """Whether a line surely starts a statement, such as an op or a closing brace, whatever came before."""
    return bool(_ANCHOR.match(masked(line, prefixes)))


def cut(lines: Sequence[str], start: int, stop: int, prefixes: Prefixes) -> list[Statement]:
    """The statements of a range of lines. Each end of the range is an anchor or an end of the file."""
    statements = []
    while start < stop:
        statement = quick_statement(lines[start])
        if statement is None:
            prefix, text = split_prefix(lines[start], prefixes)
            rest = (lines[index] for index in range(start + 1, stop))
            statement = quick_statement(text) or _statement(text, rest, prefixes, bool(prefix))
            statement.prefix = prefix
            statement.line, start = start, start + statement.text.count("\n") + 1
        else:
            statement.line, start = start, start + 1
        statements.append(statement)
    return statements


def _statement(text: str, rest: Iterable[str], prefixes: Prefixes, is_prefixed: bool) -> Statement:
    code = text.strip()
    if _ELISION.match(text):
        return Statement("elision", text, Details(elided=True))
    if not code or code.startswith("//"):
        return Statement("header" if _HEADER.match(text) else "blank", text)
    if code in ("{", "}"):
        return Statement("open" if code == "{" else "close", text)
    if short := _short_op(text):
        return short
    if code[0] not in "({}^%.…" and not _DAMAGED_OP.match(text) and not _DAMAGED_ELSE.match(text):
        return Statement("prose", text)  # why it is no statement is worked out only if that matters
    if SHAPE_TRACE.match(text):
        message = "this is shape_optimization_pass's trace of one op, not a line of a program"
        return Statement("prose", text, Details(syntax_error=BadSyntax(message, text.index("("), len(text))))
    try:
        return parse_statement(text)
    except BadSyntax as syntax_error:
        if not _DAMAGED_OP.match(text):
            return _damaged_structure(text, syntax_error)
        if bare := _BARE_RESULTS.match(text):
            advice = f"an op's results go in parentheses: ({shortened(bare[1])})"
            return _broken_op(text, BadSyntax(advice, *bare.span(1)))
        return _wrapped_op(text, syntax_error, rest, prefixes, is_prefixed)


def _short_op(text: str) -> Statement | None:
    head = SHORT_HEAD.match(text)
    if not head:
        return None
    try:
        call = parse_call(text, head.end())
    except BadSyntax as syntax_error:
        is_meant = text.lstrip()[0] == "%" and "->" not in text  # and not prose, or a damaged full op
        return _broken_op(text, syntax_error) if is_meant else None
    statement = _broken_op(text, BadSyntax("this is a short op", *head.span(1)))
    statement.details = Details(syntax_error=statement.details.syntax_error, is_short=True, call=call)
    return statement


def _untyped_op(text: str, syntax_error: BadSyntax) -> Statement | None:
    """An op that is whole but for its types."""
    code = code_of(text)
    if not (syntax_error.unfinished and code.endswith((")", "}"))) or any(_QUOTED_OR_DOTS.findall(text)):
        return None
    try:
        statement = parse_statement(code + " : ...")
    except BadSyntax:
        return None
    if statement.details.elided_parts or _LOOP_OR_BRANCH.fullmatch(statement.name):
        return None
    statement.text, statement.details = text, Details(syntax_error=syntax_error, is_short=True)
    return statement


def _damaged_structure(text: str, syntax_error: BadSyntax) -> Statement:
    kinds: dict[str, Kind] = {"^": "arguments", "}": "close"}
    kind = "else" if _DAMAGED_ELSE.match(text) else kinds.get(text.lstrip()[0], "prose")
    if kind == "else":
        syntax_error = BadSyntax("expected `} else {`", len(text) - len(text.lstrip()), len(text.rstrip()))
    head = head_of(text.replace("=", " ").replace(")", " ").replace('"', " "))
    names = tuple(text[slice(*found)] for found in head.results) if kind == "arguments" else ()
    return Statement(kind, text, Details(syntax_error=syntax_error), results=names)


def _wrapped_op(
    first: str, syntax_error: BadSyntax, rest: Iterable[str], prefixes: Prefixes, is_prefixed: bool
) -> Statement:
    """An op that goes on in the next lines, or else is broken."""
    text, blamed, attempts = first, (first, syntax_error), 0
    in_string = has_open_string(first)
    for written in rest:
        if is_anchor(written, prefixes) or attempts == _MOST_WRAPS:
            break
        line = written if in_string else masked(written, prefixes) if is_prefixed else uncoloured(written)
        is_rest = line.lstrip().startswith((":", "->"))
        if not syntax_error.unfinished:
            if is_rest and blamed[0] == text:
                blamed = f"{text}\n{line}", blamed[1]
            break
        text += "\n" + line
        if not line.strip() or (in_string and '"' not in line):
            continue
        attempts += 1
        try:
            return parse_statement(text)
        except BadSyntax as later:
            syntax_error, in_string = later, has_open_string(text)
            if (is_rest or later.start > len(text) - len(line.lstrip())) and not _DAMAGED_OP.match(line):
                blamed = text, later
    return _untyped_op(*blamed) or _broken_op(*blamed)


def _broken_op(text: str, syntax_error: BadSyntax) -> Statement:
    head = head_of(text)
    name = text[slice(*head.name)].strip('"')
    holds_regions = _LOOP_OR_BRANCH.fullmatch(name) or "cond=" in text
    opens = bool(_ENDS_IN_BRACE.search(text)) and ("->" in text or "inputs" in text or bool(holds_regions))
    elided = any(_QUOTED_OR_DOTS.findall(text))
    details = Details(
        "branch" if holds_regions or opens else "generic", opens, elided=elided, syntax_error=syntax_error
    )
    results = tuple(text[slice(*found)] for found in head.results)
    operands = tuple(text[start:end] if text[start] == "%" else None for start, end in head.operands)
    return Statement("op", text, details, name, results, operands)


def syntax_error_of(statement: Statement) -> BadSyntax:
    """Why a line that should be a statement is none."""
    if statement.details.syntax_error:
        return statement.details.syntax_error
    try:
        parse_statement(statement.text)
    except BadSyntax as syntax_error:
        return syntax_error
    return BadSyntax("this line does not belong here", statement.indent, len(statement.text))
