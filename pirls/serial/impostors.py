"""Recognises, by its content, what a failed download or a mix-up leaves in place of a model's file."""

import json
import re

from pirls.base.wording import shortened
from pirls.ir.source import JSON_OPENING

HEAD_SIZE = 4096
LEGACY_PROGRAM = (
    "a `.pdmodel` protobuf, Paddle 2's format from before PIR; "
    "have Paddle 3 translate it with `pirls convert NAME.pdmodel -o NAME.json`"
)
_AGAIN = "download the file again from its direct address"
_ARCHIVES = {
    "zip": rb"PK(?:\x03\x04|\x05\x06)",
    "gzip": rb"\x1f\x8b\x08",
    "tar": rb".{257}ustar(?:\x00| {2}\x00)",
    "bzip2": rb"BZh[1-9]1AY&SY",
    "xz": rb"\xfd7zXZ\x00",
    "Zstandard": rb"\x28\xb5\x2f\xfd",
    "7z": rb"7z\xbc\xaf\x27\x1c",
    "RAR": rb"Rar!\x1a\x07",
}
_BINARIES = {
    **{mark: f"a {name} archive; unpack it first" for name, mark in _ARCHIVES.items()},
    _ARCHIVES["xz"]: "an xz archive; unpack it first",
    # A `ProgramDesc` opens with block 0, whose parent is -1.
    rb"\n[\x80-\xff]{0,4}[\x00-\x7f]\x08\x00\x10(?:\xff{9}\x01|\x00)": LEGACY_PROGRAM,
    # A `ModelProto` opens with its small `ir_version`, and goes on with any of the next fields.
    rb"\x08[\x01-\x1f][\x12\x1a\x22\x28\x32\x3a\x42]": (
        "an ONNX model, which only `pirls run` and `pirls compare` take; name its Paddle model instead"
    ),
    rb"\x80[\x02-\x05][\x95}\](c]": (
        "a Python pickle, such as the `.pdparams` of `paddle.save`; export the model with `paddle.jit.save`"
    ),
}
_LFS_POINTER = r"version https://(?:git-lfs|hawser)\.github\.com/spec/"
_HTML = r"(?is)(?:<\?xml[^>]*>\s*)?(?:<!--.*?-->\s*)?<(?:!doctype\s+html|html|head|body|title|h1)[\s>]"
_HTML_QUOTE = r"&(?:amp;)*(?:quot|#34|#x22);"
_ESCAPED_PROGRAM = rf"= {_HTML_QUOTE}[\w.()]+{_HTML_QUOTE} \(|{_HTML_QUOTE}base_code&|-&(?:amp;)*gt; [\w.]+&"
_OP_IN_STRING = r'= \\"[\w.()]+\\" \('
_PLAIN_OP = r'= "[\w.()]+" \([^\n]*?\) -> '
_ERROR_KEYS = ("error", "errors", "error_msg", "errmsg", "message", "msg", "detail")


def impostor(head: bytes) -> str | None:
    """What a file is and what to do about it, to follow "the file is". None if nothing gives it away."""
    head = head[:HEAD_SIZE]
    for mark, what in _BINARIES.items():
        if re.match(mark, head, re.DOTALL):
            return what
    text = head.decode("utf-8-sig", "replace").lstrip()
    if re.match(_LFS_POINTER, text):
        size = re.search(r"^size ([0-9]{1,20})\b", text, re.MULTILINE)
        content = f"its {int(size[1]):,} bytes" if size else "its content"
        return f"a Git LFS pointer; run `git lfs pull` to fetch {content}"
    if re.match(_HTML, text):
        return f"an HTML page{_quoted(_element('title', text))}; {_AGAIN}"
    if re.match(r"(?:<\?xml[^>]*>\s*)?<Error>", text):  # as object stores answer
        return f"a server's XML error response{_quoted(_element('Code', text))}; {_AGAIN}"
    if (complaint := _json_complaint(text)) is not None:
        return f"a server's JSON error response{_quoted(complaint)}; {_AGAIN}"
    return None


def text_impostor(text: str, *, is_named_json: bool = False) -> str | None:
    """What a text is and what to do about it, where only the whole text gives that away."""
    if re.match(r'\s*\{\s*"(?:cells|metadata|nbformat\w*)"', text) and re.search(r'"cells"\s*:\s*\[', text):
        return "a Jupyter notebook; copy the cell's output to a file of its own"
    is_escaped = "&" in text and re.search(_ESCAPED_PROGRAM, text)
    if is_escaped and not (re.search(_PLAIN_OP, text) or JSON_OPENING.search(text)):
        return (
            "a program with HTML escapes, such as `&quot;` or `&gt;`; "
            "copy it from the page as it is shown, or undo them with Python's `html.unescape`"
        )
    # One character is found many times as fast as three.
    is_quoted = "\\" in text and '= \\"' in text and re.search(_OP_IN_STRING, text)
    if is_quoted and not (re.search(_PLAIN_OP, text) or JSON_OPENING.search(text)):
        return (
            "a program inside JSON strings, as in a log of one JSON object a line; "
            "extract the text first, such as with `jq -j .log` for Docker's logs"
        )
    if is_named_json and re.fullmatch(r"\s*[^\W\d_][^{}]*", text) and not re.search(_PLAIN_OP, text):
        return f"plain text{_quoted(text)}, such as a server sends in place of a model; {_AGAIN}"
    return None


def _element(tag: str, text: str) -> str:
    from html import unescape

    found = re.search(rf"<{tag}[^<>]*>([^<]*)", text, re.IGNORECASE)
    return unescape(found[1]) if found else ""


def _json_complaint(text: str) -> str | None:
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        return None
    if not isinstance(body, dict) or "base_code" in body or "program" in body:
        return None
    said = [value for key, value in body.items() if key.lower() in _ERROR_KEYS]
    said += [value.get("message") for value in said if isinstance(value, dict)]
    return next((value for value in said if isinstance(value, str)), "") if said else None


def _quoted(words: str) -> str:
    return f' ("{shortened(" ".join(words.split()))}")' if words.strip() else ""
