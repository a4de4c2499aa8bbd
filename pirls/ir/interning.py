"""One shared object for each distinct type or attribute, so that `is` compares and hashing is free."""

from threading import Lock
from typing import Any, ClassVar, TypeVar
from weakref import WeakValueDictionary

_T = TypeVar("_T", bound="Interned")
_ALIVE: WeakValueDictionary[tuple[object, ...], Any] = WeakValueDictionary()
_ADDING = Lock()  # the server reads each file on its own thread


class Interned:
    """An immutable record whose fields are the names in `FIELDS`."""

    FIELDS: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def _intern(cls: type[_T], *values: object, key: object = None) -> _T:
        identity = (cls, values if key is None else key)
        instance: _T | None = _ALIVE.get(identity)
        if instance is None:
            fresh = object.__new__(cls)
            fresh.__dict__.update(zip(cls.FIELDS, values, strict=True))
            with _ADDING:
                instance = _ALIVE.setdefault(identity, fresh)
        return instance

    def _values(self) -> tuple[Any, ...]:
        return tuple(self.__dict__[name] for name in self.FIELDS)

    def _replace(self: _T, **changes: object) -> _T:
        return type(self)(*(changes.get(name, self.__dict__[name]) for name in self.FIELDS))

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError(f"a {type(self).__name__} cannot be changed")

    def __reduce__(self) -> tuple[object, ...]:
        return type(self), self._values()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self._values()))})"
