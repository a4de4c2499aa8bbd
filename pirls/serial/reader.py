"""Parsed JSON to a program. What cannot be read is noted, and the rest is read."""

import marshal
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Generic, TypeVar

from pirls.base.wording import shortened
from pirls.dialects.op_table import PARAMETER_FLAGS, PARAMETER_RESULT_FLAGS
from pirls.dialects.registry import op_name_of
from pirls.dialects.releases import NEWEST
from pirls.ir.attributes import Attribute
from pirls.ir.operations import MAX_NESTING, Argument, Attributes, Block, Operation, Region, Value
from pirls.ir.program import Program
from pirls.ir.types import Type
from pirls.serial.nodes import (
    OPS,
    Malformed,
    Path,
    boolean,
    fields,
    integer,
    item,
    items,
    member,
    sequence,
    string,
    unexpected,
)
from pirls.serial.payloads import decode_attribute, decode_type

_T = TypeVar("_T")
_OP_KEYS = frozenset({"#", "A", "I", "O", "OA", "regions"})
_PARAMETER_KEYS = frozenset({"#", "A", "DA", "O", "OA", "QA"})
_BLOCK_KEYS = frozenset({"#", "args", "kwargs", "ops"})
_FLAGS = tuple(Attribute("array", (Attribute("bool", flag),)) for flag in (False, True))


class _Remembered(Generic[_T]):
    """Decodes each distinct node once. Marshalling is the fastest key that tells 1 from 1.0 and true."""

    def __init__(self, decode: Callable[[Any], _T]) -> None:
        self._decode = decode
        self._known: dict[bytes, _T] = {}

    def __call__(self, node: Any) -> _T:
        try:
            key = marshal.dumps(node, 2)
        except ValueError:  # nested too deeply, which decoding reports
            return self._decode(node)
        decoded = self._known.get(key)
        if decoded is None:
            decoded = self._known[key] = self._decode(node)
        return decoded


class Reader:
    """Reads a parsed file into `program`, with `errors` and the path of each op."""

    def __init__(self, root: Any) -> None:
        self.program = Program(NEWEST.version)
        self.program.origin = "json"
        self.errors: list[Malformed] = []
        self.paths: dict[Operation | Argument, Path] = {self.program.module: ("program",)}
        self.ignored_keys: list[Path] = []
        self._type = _Remembered(decode_type)
        self._named = _Remembered(named_attribute)
        self._attributes = _Remembered(self._attribute_lists)
        self._result_flags = _Remembered(_parameter_result_flags)
        for read in (self._header, self._module) if type(root) is dict else (self._header,):
            try:
                read(root)
            except Malformed as error:
                self.errors.append(error)

    def _header(self, root: Any) -> None:
        def read(node: Any) -> None:
            version = member(node, "version", '"base_code"', integer)
            if version < 0:
                raise unexpected(version, "a format version, from 0 up", "version")
            self.program.version = version
            self.program.is_unversioned = version == 0
            self.program.trainable = member(node, "trainable", '"base_code"', boolean)
            if member(node, "magic", '"base_code"', string) != "pir":
                raise unexpected(node["magic"], '"pir"', "magic")
            self._note_other_keys(node, ("base_code",), frozenset({"magic", "trainable", "version"}))

        member(root, "base_code", "a PIR file", read)

    def _module(self, root: Any) -> None:
        def regions(node: Any) -> Any:
            return item(fields(node, "the program's one region"), 0, region)

        def region(node: Any) -> Any:
            return member(
                node, "blocks", "a region", lambda blocks: fields(blocks, "the program's one block")
            )

        blocks = member(
            root, "program", "a PIR file", lambda node: member(node, "regions", "a program", regions)
        )
        self._note_other_keys(root, (), frozenset({"base_code", "program"}))
        self._block(blocks[0], OPS[:-1], self.program.block, 0)

    def _note_other_keys(self, node: dict[str, Any], path: Path, known: frozenset[str]) -> None:
        if not known.issuperset(node):
            self.ignored_keys += [(*path, key) for key in node if key not in known]

    def _block(self, node: Any, path: Path, block: Block, depth: int) -> None:
        try:
            ops = member(node, "ops", "a block", sequence)
        except Malformed as error:
            self.errors.append(error.under(*path))
            block.op.broken = True
            return
        self._note_other_keys(node, path, _BLOCK_KEYS)
        for key in ("args", "kwargs") if "kwargs" in node else ("args",):
            try:
                arguments = member(node, key, "a block", sequence)
            except Malformed as error:
                self.errors.append(error.under(*path))
                continue
            for index, argument in enumerate(arguments):
                self._argument(argument, (*path, key, index), block)
        for index, op in enumerate(ops):
            self._operation(op, (*path, "ops", index), block, depth)

    def _argument(self, node: Any, path: Path, block: Block) -> None:
        try:
            argument = Argument(member(node, "#", "a block argument", _new_id), None, block)
            block.arguments.append(argument)
            self.paths[argument] = path
            self.program.scope.define(argument)
            argument.type = member(node, "TT", "a block argument", self._type)
            argument.type_is_stated = True
            if path[-2] == "kwargs":
                argument.keyword = member(node, "key", "a keyword argument", string)
        except Malformed as error:
            self.errors.append(error.under(*path))

    def _operation(self, node: Any, path: Path, block: Block, depth: int) -> None:
        op = Operation("")
        block.append(op)
        self.paths[op] = path
        try:
            op.name = op_name_of(member(node, "#", "an op", string))
            operands = self._parameter(node, op) if node["#"] == "p" else self._generic(node, op)
            self._note_other_keys(node, path, _PARAMETER_KEYS if node["#"] == "p" else _OP_KEYS)
        except Malformed as error:
            self._break(op, error)
            operands = self._salvage(node, op)
        scope = self.program.scope
        scope.bind(op, operands)
        for result in op.results:
            scope.define(result)
        if type(node) is dict and "regions" in node:
            try:
                self._regions(node, op, depth + 1)
            except Malformed as error:
                self._break(op, error)

    def _break(self, op: Operation, error: Malformed) -> None:
        if not op.broken:
            op.broken = True
            self.errors.append(error.under(*self.paths[op]))

    def _generic(self, node: dict[str, Any], op: Operation) -> tuple[int | None, ...]:
        if "A" not in node:
            raise Malformed('an op needs the key "A"')
        op.attributes = self._attributes({"A": node["A"], "OA": node.get("OA", [])})
        op.results = member(
            node,
            "O",
            "an op",
            lambda results: items(results, "a list of results", lambda r: self._result(r, op)),
        )
        return member(node, "I", "an op", _operands)

    def _parameter(self, node: dict[str, Any], op: Operation) -> tuple[()]:
        attributes = member(node, "A", "a parameter", _parameter_attributes)
        result_flags = member(node, "OA", "a parameter", self._result_flags) if "OA" in node else {}
        for key in ("DA", "QA"):
            self._add_attributes(node, key, attributes)
        op.attributes = attributes | result_flags
        op.results = (member(node, "O", "a parameter", lambda result: self._result(result, op)),)
        return ()

    def _result(self, node: Any, op: Operation) -> Value:
        return Value(member(node, "%", "a result", _new_id), member(node, "TT", "a result", self._type), op)

    def _attribute_lists(self, lists: dict[str, Any]) -> Attributes:
        attributes: dict[str, Attribute] = {}
        for key in lists:
            self._add_attributes(lists, key, attributes)
        return attributes

    def _add_attributes(self, node: dict[str, Any], key: str, attributes: dict[str, Attribute]) -> None:
        try:
            entries = items(node.get(key, []), "a list of attributes", self._named)
        except Malformed as error:
            raise error.under(key) from None
        for index, (name, attribute) in enumerate(entries):
            if attributes.setdefault(name, attribute) is not attribute:
                message = f"the attribute `{shortened(name)}` is given twice, with different values"
                raise Malformed(message, key, index, "N")

    def _salvage(self, node: Any, op: Operation) -> tuple[int, ...]:
        """Keep a broken op's values, so that it causes no errors elsewhere."""
        results = []
        for entry in _entries_with_ids(node, "O"):
            type: Type | None = None
            with suppress(Malformed):
                type = self._type(entry.get("TT"))
            results.append(Value(entry["%"], type, op))
        op.results = tuple(results)
        return tuple(entry["%"] for entry in _entries_with_ids(node, "I"))

    def _regions(self, node: dict[str, Any], op: Operation, depth: int) -> None:
        if depth > MAX_NESTING:
            raise Malformed(f"regions are nested more than {MAX_NESTING} deep", "regions")
        regions = member(node, "regions", "an op", lambda each: items(each, "a list of regions", _blocks))
        op.regions = tuple(Region([Block(op) for _ in blocks]) for blocks in regions)
        for r, region in enumerate(op.regions):
            for b, block in enumerate(region.blocks):
                self._block(regions[r][b], (*self.paths[op], "regions", r, "blocks", b), block, depth)


def _blocks(region: Any) -> list[Any]:
    return member(region, "blocks", "a region", sequence)


def _new_id(node: Any) -> int:
    if integer(node) == 0:
        raise Malformed("0 stands for an operand that is left out, so no value can have it as its id")
    return int(node)


def _operands(node: Any) -> tuple[int | None, ...]:
    return items(node, "a list of operands", lambda entry: member(entry, "%", "an operand", integer) or None)


def _entries_with_ids(node: Any, key: str) -> list[dict[str, Any]]:
    entries = node.get(key) if type(node) is dict else None
    return [
        entry
        for entry in (entries if type(entries) is list else [entries])
        if type(entry) is dict and type(entry.get("%")) is int and entry["%"]
    ]


def named_attribute(node: Any) -> tuple[str, Attribute]:
    owner = "a named attribute"
    return member(node, "N", owner, string), member(node, "AT", owner, decode_attribute)


def _flag(node: Any) -> Attribute:
    if type(node) not in (int, bool) or node not in (0, 1):
        raise unexpected(node, "0 or 1")
    return _FLAGS[int(node)]


def _parameter_attributes(node: Any) -> dict[str, Attribute]:
    fields(node, *PARAMETER_FLAGS, "parameter_name")
    attributes = {name: item(node, index, _flag) for index, name in enumerate(PARAMETER_FLAGS)}
    attributes["parameter_name"] = Attribute("str", item(node, len(PARAMETER_FLAGS), string))
    return attributes


def _parameter_result_flags(node: Any) -> dict[str, Attribute]:
    fields(node, *PARAMETER_RESULT_FLAGS)
    return {name: item(node, index, _flag) for index, name in enumerate(PARAMETER_RESULT_FLAGS)}
