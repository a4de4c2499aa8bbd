"""What counts when two ops are compared. That depends on what the forms of their programs leave out."""

import re
from collections.abc import Hashable, Iterator, Mapping
from functools import cache

from pirls.base.caches import content_cache
from pirls.dialects.op_table import (
    PARAMETER_FLAGS,
    PARAMETER_RESULT_FLAGS,
    table_of,
    without_hash,
)
from pirls.dialects.placement import is_kernel, original_name, unplaced
from pirls.dialects.registry import op_form
from pirls.dialects.roles import PARAMETER
from pirls.dialects.spelling import exact_float, spell_attribute, spell_type
from pirls.ir.attributes import Attribute, from_plain
from pirls.ir.operations import Argument, Attributes, Operation, Value, best_type, type_is_stated
from pirls.ir.program import Program
from pirls.ir.types import Type
from pirls.serial.omissions import unsaved_attributes, unsaved_ops
from pirls.text.printer import RENAMED_ATTRIBUTES, RENAMED_OPS

_SYMBOLIC_ATTRIBUTE = "sym_shape_str"
_OF_ONE_RUN = frozenset({"op_callstack", "origin_id", _SYMBOLIC_ATTRIBUTE})
_OF_LOWERING = frozenset(
    (
        *("kernel_key", "kernel_name", "op_name", "is_inplace", "extra_args", "data_format_tensors"),
        *("dynamic_fallback", "is_onednn_only", "skip_transform_inputs"),
    )
)
_ADDRESS = re.compile(r"\b0x[0-9a-f]{6,}\b")
_EMPTY = re.compile(r"<0x(?=[a-z])")
_SAVED_FLAGS = {
    name: from_plain("bool[]", [flag]) for name, flag in (PARAMETER_FLAGS | PARAMETER_RESULT_FLAGS).items()
}
_SYMBOL = re.compile(r"\b(?!NULL\b)[A-Za-z_]\w*\b(?![(\[])")


@content_cache(4096)
def _current(name: str) -> str:
    return without_hash(RENAMED_OPS.get(name, name))


def _floats(attribute: Attribute) -> Iterator[tuple[float, bool]]:
    """Each float, and whether it has single precision."""
    kind, value = attribute.value if attribute.kind == "scalar" else (attribute.kind, attribute.value)
    if kind == "array":
        for element in value:
            yield from _floats(element)
    elif isinstance(value, float | complex):
        parts = (value,) if isinstance(value, float) else (value.real, value.imag)
        yield from ((part, kind in ("f32", "c64", "float32", "complex64")) for part in parts)


class Likeness:
    """Things that are the same have equal keys. `same_…` has the last word on those that do."""

    def __init__(self, before: Program, after: Program, brief: bool = False) -> None:
        self._brief = brief
        lowered = [any(map(is_kernel, program.walk())) for program in (before, after)]
        self._has_kernels, self.spans_lowering = any(lowered), lowered[0] != lowered[1]
        self._printed = (before.origin == "print", after.origin == "print")
        self.exact = not any(self._printed)
        saved = [program for program in (before, after) if program.origin == "json"]
        self._saved = saved[0] if len(saved) == 1 else None
        self._saved_table = table_of(self._saved or before)
        self._attributes: dict[Hashable, tuple[Attributes, int]] = {}
        self.attribute_key = cache(self._attribute_key)
        self.type_key = cache(self._type_key)

    def name(self, op: Operation) -> str:
        """Ops of one name can be partners. A kernel may be the in-place or the plain form of its op."""
        name = _current(original_name(op))
        if self._brief or self.spans_lowering:
            name = name.replace("onednn_op.", "pd_op.")
        return name.removesuffix("_") if self._has_kernels else name

    def stated_name(self, op: Operation) -> str:
        """Partners differ if this does."""
        return _current(original_name(op) if self.spans_lowering else op.name)

    def ops(self, program: Program) -> list[Operation]:
        unsaved = set(unsaved_ops(program)) if self._saved else ()
        return [op for op in program.walk() if op not in unsaved]

    def attributes(self, owner: Operation | Argument) -> tuple[Attributes, int]:
        """The attributes that count, and their fingerprint. Like ops share one mapping, so also the work."""
        key = (id(owner.attributes), isinstance(owner, Operation) and (owner.name, not owner.regions))
        if key not in self._attributes:
            counted = self._counted_attributes(owner)
            keys = zip(counted, map(self.attribute_key, counted.values()), strict=True)
            self._attributes[key] = counted, hash(frozenset(keys))
        return self._attributes[key]

    def _counted_attributes(self, owner: Operation | Argument) -> Attributes:
        attributes, ignored = owner.attributes, _OF_ONE_RUN
        if self.spans_lowering:
            ignored |= _OF_LOWERING
        if not self.exact:
            attributes = {RENAMED_ATTRIBUTES.get(name, name): value for name, value in attributes.items()}
        if isinstance(owner, Argument):
            if self._saved:  # JSON has no place for them
                return {}
        elif not self.exact and owner.regions and op_form(owner.name) == "loop":
            return {}
        elif self._saved:
            ignored |= unsaved_attributes(owner.name, self._saved_table, self._saved.trainable)
            if owner.name == PARAMETER:
                attributes = {**_SAVED_FLAGS, **attributes}
        if ignored.isdisjoint(attributes):
            return attributes
        return {name: attribute for name, attribute in attributes.items() if name not in ignored}

    def type(self, value: Value) -> Type | None:
        """The value's type. A print gives none for a loop's argument or result that nothing uses."""
        if self.exact or type_is_stated(value):
            return value.type
        return best_type(value) if any(user.operand_types for user in value.uses) else None

    def _attribute_key(self, attribute: Attribute) -> Hashable:
        if attribute.kind == "pointer":
            return "pointer"
        if attribute.kind == "opaque":
            return _ADDRESS.sub("0x", spell_attribute(attribute))
        if attribute.kind == "array" and self.exact:
            return tuple(map(self.attribute_key, attribute.value))
        return attribute if self.exact else spell_attribute(attribute)

    def _type_key(self, type: Type | None) -> Hashable:
        type = unplaced(type) if self.spans_lowering else type
        return type if self.exact or type is None else _EMPTY.sub("<", spell_type(type))

    def same_attribute(self, before: Attribute | None, after: Attribute | None) -> bool:
        if before is after:
            return True
        if before is None or after is None or self.attribute_key(before) != self.attribute_key(after):
            return False
        for pair in zip(_floats(before), _floats(after), strict=False):
            digits = [exact_float(*number) for number in pair]
            rounded = [
                printed and text == f"{number:g}"
                for printed, text, (number, _) in zip(self._printed, digits, pair, strict=True)
            ]
            if digits[0] != digits[1] and (all(self._printed) or not any(rounded)):
                return False
        return True

    def same_type(self, before: Type | None, after: Type | None) -> bool:
        if self.spans_lowering:
            before, after = unplaced(before), unplaced(after)
        if before is after or before is None or after is None:
            return True
        if self.exact or self.type_key(before) != self.type_key(after):
            return False
        texts = spell_type(before), spell_type(after)
        if texts[0] == texts[1]:
            return True
        # Paddle prints a tensor that was never given a shape as an empty one, and saves it as a scalar.
        return not all(self._printed) and len(texts[self._printed[1]]) > len(texts[self._printed[0]])


def changed_shapes(
    partners: Mapping[Operation, Operation], printed: Mapping[Operation, str]
) -> Iterator[tuple[Operation, str, str]]:
    """Each op of the first program whose symbolic shapes no renaming explains, with both sides' shapes."""
    forwards: dict[str, str] = {}
    backwards: dict[str, str] = {}
    for new, old in partners.items():
        was, now = printed.get(old), printed.get(new)
        if not (was and now):
            was, now = _stored(old), _stored(new)
        if was and now and not _is_renamed(was, now, forwards, backwards):
            yield old, was, now


def _stored(op: Operation) -> str | None:
    attribute = op.attributes.get(_SYMBOLIC_ATTRIBUTE)
    return attribute.value if attribute and attribute.kind == "str" else None


def _is_renamed(was: str, now: str, forwards: dict[str, str], backwards: dict[str, str]) -> bool:
    """The first op that has a symbol decides its new name."""
    if len({"".join(_SYMBOL.sub("?", text).split()) for text in (was, now)}) > 1:
        return False
    fits = True
    for old, new in zip(_SYMBOL.findall(was), _SYMBOL.findall(now), strict=False):
        if old not in forwards and new not in backwards:
            forwards[old], backwards[new] = new, old
        fits &= forwards.get(old) == new
    return fits
