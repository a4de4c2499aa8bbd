"""Renames a value, unless that would change what the program means."""

import re

from pirls.base.spans import Edit
from pirls.base.wording import shortened
from pirls.documents.document import Document
from pirls.ide.navigation import Mention, definition_of, mention_at, mentions_of, program_of
from pirls.ir.operations import Argument, Block, Unresolved, Value
from pirls.ir.problems import Part
from pirls.text.parsing.heads import PLAIN_VALUE, keyword_in


class CannotRename(Exception):
    """The message is for the user."""


def renamable_at(document: Document, line: int, column: int) -> Mention | None:
    pointed = mention_at(document, line, column)
    if pointed is None:
        return None
    if document.source.form == "json":
        raise CannotRename("Values in JSON have numbers, not names. Convert the model to text to name them.")
    if isinstance(pointed.value, Unresolved):
        raise CannotRename(f"{shortened(pointed.value.label)} is not defined here, so it cannot be renamed.")
    return pointed


def rename_at(document: Document, line: int, column: int, wanted: str) -> list[Edit] | None:
    """The `%` of the new name may be left out."""
    pointed = renamable_at(document, line, column)
    if pointed is None:
        return None
    value, name = pointed.value, "%" + wanted.strip().removeprefix("%")
    if name == value.name:
        return []
    if not re.fullmatch(PLAIN_VALUE, name):
        raise CannotRename(
            f'"{shortened(wanted)}" is not a valid name. '
            "Use letters, digits and _ @ $ # . - after the %, and do not end with . or -."
        )
    _refuse_new_keyword(value, name)
    _refuse_clash(document, value, name)
    return [Edit(mention.span, name) for mention in mentions_of(document, value)]


def _refuse_new_keyword(value: Value, name: str) -> None:
    keyword = value.keyword if isinstance(value, Argument) else None
    if keyword == keyword_in(value.label) != keyword_in(name):
        raise CannotRename(
            f"The name {shortened(value.label)} is also this argument's keyword, which would change."
        )


def _refuse_clash(document: Document, value: Value, name: str) -> None:
    scope, shown = program_of(document, value.op).scope, shortened(name)
    for other in scope.definitions.get(name, ()):
        overlaps = _encloses(other.block, value.block) or _encloses(value.block, other.block)
        if overlaps and (span := definition_of(document, other)):
            raise CannotRename(f"{shown} is already defined on line {span.line + 1}.")
    for user in scope.unresolved.get(name, ()):
        if _encloses(value.block, user.block):
            line = document.source.locate(user, Part("name")).line + 1
            raise CannotRename(f"{shown} is already used on line {line}, where it is not defined.")


def _encloses(outer: Block | None, inner: Block | None) -> bool:
    while inner is not None and inner is not outer:
        inner = inner.op.block
    return inner is not None
