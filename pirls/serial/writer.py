"""A program to JSON, with the bytes that Paddle would write."""

import re
from collections.abc import Iterable, Mapping
from itertools import count

from pirls.base.wording import shortened
from pirls.dialects.op_table import PARAMETER_FLAGS, PARAMETER_RESULT_FLAGS, RESULT_ATTRIBUTES, OpTable
from pirls.dialects.registry import op_json_id, op_name_of
from pirls.dialects.roles import PARAMETER
from pirls.ir.operations import Argument, Block, Operation, Region, Value, best_type
from pirls.ir.problems import NAME, Part, Problem, Refusal
from pirls.ir.program import Program
from pirls.serial.omissions import own_attributes, unsaved_attributes, unsaved_ops
from pirls.serial.payloads import NoJsonForm, encode_attribute, encode_type, listed, quoted
from pirls.serial.syntax import STRING

_PARAMETER_FIELDS = {*PARAMETER_FLAGS, *PARAMETER_RESULT_FLAGS, "parameter_name"}
_LOWERED = re.compile(r"\((?:phi|legacy|custom|onednn\w*)_kernel\)$")
_PUNCTUATION = re.compile(STRING + r"|\[\]|\{\}|[][{},:]")


def write_json(program: Program, table: OpTable, *, indent: bool = False) -> str:
    """The program's JSON. Raises `Refusal` for undefined values, and for whatever has no JSON form."""
    writer = _Writer(program, table)
    regions = listed(map(writer.region, program.module.regions))
    if problems := [*writer.undefined, *writer.refused.values()] or writer.untyped:
        raise Refusal(problems)
    header = f'{{"magic":"pir","trainable":{quoted(program.trainable)},"version":{program.version}}}'
    text = f'{{"base_code":{header},"program":{{"regions":{regions}}}}}'
    return _indented(text) if indent else text


def _indented(compact: str) -> str:
    """The JSON with line breaks. It works on the text, since parsing again would change its floats."""
    line_start = "\n"

    def spaced(match: re.Match[str]) -> str:
        nonlocal line_start
        token = match[0]
        if token in ("[", "{"):
            line_start += "    "
            return token + line_start
        if token in ("]", "}"):
            line_start = line_start[:-4]
            return line_start + token
        return ": " if token == ":" else "," + line_start if token == "," else token

    return _PUNCTUATION.sub(spaced, compact)


class _Writer:
    def __init__(self, program: Program, table: OpTable) -> None:
        self.undefined: list[Problem] = []
        self.refused: dict[str, Problem] = {}  # each cause once, at its first place
        self.untyped: list[Problem] = []  # mostly a consequence of the others
        self._table = table
        self._trainable = program.trainable
        self._unsaved = set(unsaved_ops(program))
        self._ids: dict[Value | None, int] = {None: 0}
        self._results, self._arguments = count(1), count(-1, -1)
        self._regions, self._blocks = count(), count()
        # Ops share their attribute mappings, and the program keeps each alive while its id is a key.
        self._written: dict[tuple[str, int], tuple[str, str]] = {}

    def region(self, region: Region) -> str:
        return f'{{"#":"region_{next(self._regions)}","blocks":{listed(map(self._block, region.blocks))}}}'

    def _block(self, block: Block) -> str:
        number = next(self._blocks)
        args = [self._argument(argument) for argument in block.arguments if argument.keyword is None]
        kwargs = [self._argument(argument) for argument in block.arguments if argument.keyword is not None]
        keywords = f'"kwargs":{listed(kwargs)},' if kwargs else ""
        ops = [self._operation(op) for op in block.ops if op not in self._unsaved]
        return f'{{"#":"block_{number}","args":{listed(args)},{keywords}"ops":{listed(ops)}}}'

    def _argument(self, argument: Argument) -> str:
        self._ids[argument] = id = next(self._arguments)
        keyword = "" if argument.keyword is None else f',"key":{quoted(argument.keyword)}'
        return f'{{"#":{id},"TT":{self._type(argument, None)}{keyword}}}'

    def _result(self, result: Value, index: int) -> str:
        self._ids[result] = id = next(self._results)
        return f'{{"%":{id},"TT":{self._type(result, index)}}}'

    def _operand(self, op: Operation, index: int, value: Value | None) -> str:
        id = self._ids.get(value)
        if id is None and value:
            message = f"{value.label} is not defined here, so JSON cannot refer to it"
            self.undefined.append(Problem("undefined-value", "error", message, op, Part("operand", index)))
        return f'{{"%":{id}}}'

    def _type(self, value: Value, index: int | None) -> str:
        type = best_type(value)
        if type is None:
            part = Part("argument", value) if index is None else Part("result", index)
            message = f"JSON needs the type of {value.label}, but nothing states it"
            self.untyped.append(Problem("no-json-form", "error", message, value.op, part))
            return ""
        try:
            return encode_type(type)
        except NoJsonForm as cause:
            part = Part("argument", value) if index is None else Part("result_type", index)
            self._refuse(f"{cause} has no JSON form", value.op, part)
            return ""

    def _refuse(self, message: str, op: Operation, part: Part, cause: str = "") -> None:
        self.refused.setdefault(cause or message, Problem("no-json-form", "error", message, op, part))

    def _operation(self, op: Operation) -> str:
        operands = [self._operand(op, index, value) for index, value in enumerate(op.operands)]
        if _LOWERED.search(op.name):
            # Its types and attributes have no form either, but that is the same news.
            self._ids.update(dict.fromkeys(op.results, 0))
            message = f"`{shortened(op.name)}` is lowered to a kernel, and a lowered program has no JSON form"
            self._refuse(message, op, NAME, cause="lowered")
            return ""
        results = [self._result(result, index) for index, result in enumerate(op.results)]
        if op.name == PARAMETER:
            return self._parameter(op, results)
        key = (op.name, id(op.attributes))
        if key not in self._written:
            self._written[key] = self._name_and_attributes(op)
        start, end = self._written[key]
        regions = f',"regions":{listed(map(self.region, op.regions))}' if op.regions else ""
        return f'{{{start},"I":{listed(operands)},"O":{listed(results)}{end}{regions}}}'

    def _name_and_attributes(self, op: Operation) -> tuple[str, str]:
        """The members that sort before an op's operands and results, and after them."""
        json_id = op_json_id(op.name)
        if op_name_of(json_id) != op.name:
            message = f"an op named `{shortened(op.name)}` has no JSON form: it would be read as another op"
            self._refuse(message, op, NAME)
        saved, own = self._saved(op), own_attributes(op.name, self._table)
        first = self._attributes(op, (name for name in saved if name in own or name not in RESULT_ATTRIBUTES))
        second = self._attributes(op, (name for name in saved if name in RESULT_ATTRIBUTES))
        return f'"#":{quoted(json_id)},"A":{first}', f',"OA":{second}' if self._trainable else ""

    def _saved(self, op: Operation) -> list[str]:
        unsaved = unsaved_attributes(op.name, self._table, self._trainable)
        return [name for name in op.attributes if name not in unsaved]

    def _attributes(self, op: Operation, names: Iterable[str]) -> str:
        entries = []
        for name in names:
            try:
                entries.append(f'{{"AT":{encode_attribute(op.attributes[name])},"N":{quoted(name)}}}')
            except NoJsonForm as cause:
                message = f"`{shortened(name)}` cannot be saved: {cause} has no JSON form"
                self._refuse(message, op, Part("attribute", name))
        return listed(entries)

    def _parameter(self, op: Operation, results: list[str]) -> str:
        name = op.attributes.get("parameter_name")
        if name is None or name.kind != "str" or len(results) != 1 or op.operands or op.regions:
            needs = "a string `parameter_name`, one result, no operands and no regions"
            self._refuse(f"`{PARAMETER}` has a JSON form only with {needs}", op, NAME)
            return ""
        others = [name for name in self._saved(op) if name not in _PARAMETER_FIELDS]
        dist = self._attributes(op, (name for name in others if name != "struct_name"))
        quant = self._attributes(op, (name for name in others if name == "struct_name"))
        first = f"[{self._flags(op, PARAMETER_FLAGS)},{quoted(name.value)}]"
        second = f'"OA":[{self._flags(op, PARAMETER_RESULT_FLAGS)}],' if self._trainable else ""
        return f'{{"#":"p","A":{first},"DA":{dist},"O":{results[0]},{second}"QA":{quant}}}'

    def _flags(self, op: Operation, defaults: Mapping[str, bool]) -> str:
        flags = []
        for name, flag in defaults.items():
            if attribute := op.attributes.get(name):
                if attribute.kind == "array" and [element.kind for element in attribute.value] == ["bool"]:
                    flag = attribute.value[0].value
                else:
                    message = f"a parameter's `{name}` has a JSON form only as [true] or [false]"
                    self._refuse(message, op, Part("attribute", name))
            flags.append("1" if flag else "0")
        return ",".join(flags)
