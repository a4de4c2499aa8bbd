"""A table from ops' names to functions, which the modules of one package fill."""

import pkgutil
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any, Generic, TypeVar

_Entry = TypeVar("_Entry")
_Function = TypeVar("_Function")  # an entry, which keeps its own signature for direct calls


class Registry(Generic[_Entry]):
    def __init__(self, package: ModuleType) -> None:
        self._unread = [f"{package.__name__}.{each.name}" for each in pkgutil.iter_modules(package.__path__)]
        self._entries: dict[str, Any] = {}

    def __call__(self, names: str) -> Callable[[_Function], _Function]:
        """A decorator for the ops of these names. `relu` is short for `pd_op.relu`."""

        def register(entry: _Function) -> _Function:
            self._entries.update({name if "." in name else f"pd_op.{name}": entry for name in names.split()})
            return entry

        return register

    def get(self, op_name: str) -> _Entry | None:
        for module in self._unread:
            import_module(module)
        self._unread = []
        return self._entries.get(op_name)
