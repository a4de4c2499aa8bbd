"""One shared object for each distinct type or attribute, so that `is` compares and hashing is free."""

from functools import partial
from threading import RLock
from typing import Any, ClassVar, TypeVar
from weakref import ref

_T = TypeVar("_T", bound="Interned")
# A `WeakValueDictionary` takes three times as long to add an entry, and nearly every op adds one: its label.
_ALIVE: dict[object, ref[Any]] = {}
_CHANGING = RLock()  # the server reads each file on its own thread


def _forget(identity: object, dead: ref[Any]) -> None:
    with _CHANGING:
        if _ALIVE.get(identity) is dead:  # or else an equal object has taken its place
            del _ALIVE[identity]


class Interned:
    """An immutable record whose fields are the names in `FIELDS`."""

    FIELDS: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def _intern(cls: type[_T], *values: object, key: object = None) -> _T:
        identity = (cls, values if key is None else key)
        with _CHANGING:
            known = _ALIVE.get(identity)
            instance: _T | None = known() if known else None
            if instance is None:
                instance = object.__new__(cls)
                for index, name in enumerate(cls.FIELDS):
                    object.__setattr__(instance, name, values[index])
                _ALIVE[identity] = ref(instance, partial(_forget, identity))
        return instance

    def _values(self) -> tuple[Any, ...]:
        return tuple([getattr(self, name) for name in self.FIELDS])

    def _replace(self: _T, **changes: object) -> _T:
        return type(self)(*[changes.get(name, getattr(self, name)) for name in self.FIELDS])

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self._values()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._values()))})"
