"""The comment that states what Paddle's print leaves out of a whole program."""

import re
from typing import NamedTuple

from pirls.base.wording import shortened
from pirls.dialects.releases import NEWEST
from pirls.text.parsing.grammar import BadSyntax

_SETTING = re.compile(r"(?=\S)([^\s=]*)=?(\S*)")


class Header(NamedTuple):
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
