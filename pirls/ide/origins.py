"""Where an op came from: the Python that made it, and the passes of a log that touched it."""

import re
from pathlib import PureWindowsPath
from urllib.parse import quote, urljoin

from pirls.base.wording import counted
from pirls.documents.document import Document
from pirls.ide.description import Description, bullets, line_link, literal
from pirls.ir.operations import Operation
from pirls.ir.problems import NAME

_CALL_STACK = "op_callstack"
_FRAME = re.compile(r'\s*File "(.+)", line (\d{1,9})(?:, in (.+))?')
_LIBRARY = re.compile(r"(?:site|dist)-packages[/\\](?:paddle[/\\]|decorator\b)")
_MOST_FRAMES = 5
_MOST_STEPS = 12
_MOST_OPS_UNASKED = 5_000  # comparing larger dumps would keep a hover waiting


def describe_origins(document: Document, line: int, column: int, uri: str) -> Description:
    """The origins of the op whose name or call stack is there. `uri` is the document's."""
    match document.source.part_at(line, column):
        case op, part if part == NAME and op.block:
            return [*_describe_history(document, op), *_describe_call_stack(op, uri)]
        case op, part if part.key == _CALL_STACK:
            return _describe_call_stack(op, uri)
    return []


def _describe_history(document: Document, op: Operation) -> Description:
    source = document.source
    if source.form == "json" or len(source.units) < 2:
        return []
    if document.history is None and len(source.unit_of(op).statements) > _MOST_OPS_UNASKED:
        return []
    from pirls.documents.logs.history import history_of
    from pirls.documents.logs.telling import tell

    history = history_of(document)
    assert history
    description: Description = []
    for title, steps in (("Before this dump:", history.earlier(op)), ("After this dump:", history.later(op))):
        told = [f"{step.number or ''} {tell(step, literal)}".lstrip() for step in steps]
        if len(told) > _MOST_STEPS:
            told[_MOST_STEPS // 2 : -_MOST_STEPS // 2] = [f"{len(told) - _MOST_STEPS} more"]
        if told:
            description += [title, bullets(told)]
    return description


def _describe_call_stack(op: Operation, uri: str) -> Description:
    stack = op.attributes[_CALL_STACK].plain() if _CALL_STACK in op.attributes else None
    lines = [line for line in stack if isinstance(line, str)] if isinstance(stack, list | tuple) else []
    frames = [
        (frame, "" if _FRAME.match(following) else following.strip())
        for line, following in zip(lines, [*lines[1:], ""], strict=False)
        if (frame := _FRAME.match(line))
    ][::-1]
    own = [each for each in frames if not _LIBRARY.search(each[0][1])] or frames
    told = [_describe_frame(frame, code, uri) for frame, code in own[:_MOST_FRAMES]]
    if rest := len(frames) - len(told):
        told.append(f"and {counted(rest, 'other frame')}")
    return ["Made by this Python, innermost call first:", bullets(told)] if told else []


def _describe_frame(frame: re.Match[str], code: str, uri: str) -> str:
    path, line, function = frame.groups()
    address = _address(path, uri)
    place = f"{literal(path)}, {line_link(address, int(line)) if address else f'line {line}'}"
    return place + (f", in {literal(function)}" if function else "") + (f": {literal(code)}" if code else "")


def _address(path: str, uri: str) -> str | None:
    """A relative path starts beside the document. A file of another machine gets no link."""
    slashed = path.replace("\\", "/")
    if slashed.startswith(("<", "//")):
        return None
    if slashed.startswith("/") or PureWindowsPath(path).drive:
        return "file:///" + quote(slashed.lstrip("/"), errors="replace")
    if uri.startswith("file:///"):
        return quote(urljoin(uri, quote(slashed, errors="replace")), safe="/:%")
    return None
