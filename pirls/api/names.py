"""The mappings of a program's inputs, outputs and parameters."""

from collections.abc import Iterator, Mapping
from typing import TypeVar

from pirls.base.findings import Error
from pirls.base.suggestions import suggest
from pirls.base.wording import shortened

_T = TypeVar("_T")


class UnknownName(Error, KeyError):
    """Both, so that a mapping behaves as one while pirls raises only `Error`."""

    __str__ = Error.__str__


class Names(Mapping[str, _T]):
    def __init__(self, role: str, entries: Mapping[str, _T]) -> None:
        self._role = role
        self._entries = entries

    def __getitem__(self, name: str) -> _T:
        if name not in self._entries:
            listed = f"; it has {shortened(', '.join(self), 200)}" if self else ""
            advice = suggest(str(name), self).advice() or listed
            raise UnknownName(f"the program has no {self._role} {shortened(repr(name))}{advice}")
        return self._entries[name]

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __repr__(self) -> str:
        return repr(dict(self))
