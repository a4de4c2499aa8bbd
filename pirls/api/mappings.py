"""The mappings of a program's inputs, outputs, parameters and weights."""

from collections.abc import Iterator, Mapping
from typing import Any, TypeVar

from pirls.base.findings import Error
from pirls.base.suggestions import suggest
from pirls.base.wording import shortened
from pirls.dialects.registry import dtype_name
from pirls.dialects.roles import is_persistable
from pirls.ir.operations import Operation
from pirls.ir.program import Weight
from pirls.models.model import Model
from pirls.weights.arrays import array_from, weight_from

_T = TypeVar("_T")


class UnknownName(Error, KeyError):
    """A `KeyError` too, so that a mapping behaves as one while pirls raises only `Error`."""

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


class Weights:
    """One parameter's numbers. They stay in their file until `numpy.asarray` or `tobytes` asks for them."""

    __slots__ = ("_weight",)

    def __init__(self, weight: Weight) -> None:
        self._weight = weight

    @property
    def shape(self) -> tuple[int, ...]:
        return self._weight.type.dims

    @property
    def dtype(self) -> str:
        return dtype_name(self._weight.type.dtype)

    def tobytes(self) -> bytes:
        """The elements in row-major order, little-endian."""
        return b"".join(self._weight.chunks())

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        if copy is False:
            raise ValueError("a parameter's weights can only be copied")  # as NumPy's protocol demands
        array = array_from(self._weight)
        return array if dtype is None else array.astype(dtype, copy=False)

    def __repr__(self) -> str:
        return f"<Weights {self._weight.type}>"


class WeightsByName(Mapping[str, Weights]):
    def __init__(self, model: Model) -> None:
        self._model = model

    def __getitem__(self, name: str) -> Weights:
        return Weights(self._model.binding.weight_of(self._parameters()[name]))

    def __setitem__(self, name: str, array: Any) -> None:
        parameter = self._parameters()[name]
        if not is_persistable(parameter):
            raise Error(f"`{shortened(name)}` is not persistable, so its weights would not be saved")
        self._model.editor.set_weight(parameter, weight_of(array))

    def __delitem__(self, name: str) -> None:
        raise Error("weights go with their parameter; erase its op, `program.parameters[name].op`")

    def __contains__(self, name: object) -> bool:
        return name in self._parameters()

    def __iter__(self) -> Iterator[str]:
        return iter([*self._parameters()])

    def __len__(self) -> int:
        return len(self._parameters())

    def _parameters(self) -> Names[Operation]:
        return Names("parameter", self._model.editor.named("parameter"))

    def __repr__(self) -> str:
        return f"<Weights of {len(self):,} parameters>"


def weight_of(array: Any) -> Weight:
    return array._weight if isinstance(array, Weights) else weight_from(array)
