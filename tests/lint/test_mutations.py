"""One fault at a time in real programs gives an error on its line, and few others."""

import json
import random
import re
from functools import cache
from pathlib import Path

import pytest

from pirls.dialects.op_table import ANNOTATIONS, BOOKKEEPING, RESULT_ATTRIBUTES
from pirls.documents.document import Document

PAIRS = Path(__file__).parents[1] / "data" / "pairs"
TRIALS = 40
MOST_ERRORS = 3
NOT_IN_SIGNATURES = {*ANNOTATIONS, *BOOKKEEPING, *RESULT_ATTRIBUTES}
ENUMERATIONS = ("data_format", "padding_algorithm", "pooling_type", "interp_method")
TAKE_VECTORS = ("concat", "stack", "add_n")


class TextOp:
    """An op's line in Paddle's print. Each change returns the whole text."""

    LINE = re.compile(r' *\(.*?\) = "pd_op\.(\w+)" \((.*?)\) \{(.*)\} : \((.*)\) -> (.*)')
    ENTRY = re.compile(r'(\w+):("[^"]*"|\[[^\]]*\]|[^,]*),?')

    @classmethod
    def all_in(cls, path):
        lines = path.read_text(encoding="utf-8").split("\n")
        matches = ((row, cls.LINE.fullmatch(line)) for row, line in enumerate(lines))
        return [cls(path, lines, row, match) for row, match in matches if match and "mesh" not in match[3]]

    def __init__(self, path, lines, row, match):
        self.path, self.lines, self.row, self.match = path, lines, row, match
        self.name = match[1]
        self.operands = match[2].split(", ") if match[2] else []
        self.types = re.findall(r"vec\[.*?\]|<<NULL TYPE>>|[\w.]+(?:<.*?>)?", match[4])
        self.entries = dict(self.ENTRY.findall(match[3]))
        self.attributes = {n: self._plain(v) for n, v in self.entries.items() if n not in NOT_IN_SIGNATURES}
        self.operand_dims, self.result_dims = [*map(self._dims, self.types)], self._dims(match[5])

    @staticmethod
    def _plain(text):
        try:
            return json.loads(text)
        except ValueError:
            return text

    @staticmethod
    def _dims(type):
        return [int(dim) for dim in re.findall(r"(-?\d+)x", type.partition(">")[0])]

    def _with_line(self, line):
        return "\n".join([*self.lines[: self.row], line, *self.lines[self.row + 1 :]])

    def _with_groups(self, changes):
        line = self.match[0]
        for group in sorted(changes, reverse=True):
            line = line[: self.match.start(group)] + changes[group] + line[self.match.end(group) :]
        return self._with_line(line)

    def _with_entries(self, entries):
        return self._with_groups({3: ",".join(f"{name}:{text}" for name, text in entries.items())})

    def renamed(self, name):
        return self._with_groups({1: name})

    def without(self, name):
        return self._with_entries({other: text for other, text in self.entries.items() if other != name})

    def with_attribute(self, name, value):
        return self._with_entries(self.entries | {name: json.dumps(value, separators=(",", ":"))})

    def with_operands(self, indexes):
        operands, types = (", ".join(each[i] for i in indexes) for each in (self.operands, self.types))
        return self._with_groups({2: operands, 4: types})

    def with_undefined(self, index):
        return self._with_groups({2: ", ".join(replaced(self.operands, index, "%99999"))})

    def with_wrong_type(self, rng):
        if tensors := [index for index, type in enumerate(self.types) if type.startswith("tensor<")]:
            index = rng.choice(tensors)
            wrong = re.sub(
                r"(?<=[<x])[a-z]+\d*>", "c64>" if "i16" in self.types[index] else "i16>", self.types[index]
            )
            return self._with_groups({4: ", ".join(replaced(self.types, index, wrong))})

    def without_brace(self, rng):
        at = rng.choice([self.match.start(3) - 1, self.match.end(3)])
        return self._with_line(self.match[0][:at] + self.match[0][at + 1 :])


class JsonOp:
    """An op in a JSON model. Each change returns the whole text, with that op alone on its second line."""

    row = 1

    @classmethod
    def all_in(cls, path):
        model = json.loads(path.read_text(encoding="utf-8"))
        nodes = [*cls._walk(model["program"])]
        results = ((node, r) for node in nodes for r in (node["O"] if node["#"] != "p" else [node["O"]]))
        definitions = {result["%"]: (node, result["TT"]) for node, result in results}
        own = (node for node in nodes if node["#"].startswith("1.") and "regions" not in node)
        return [cls(path, model, node, definitions) for node in own]

    @classmethod
    def _walk(cls, holder):
        for region in holder.get("regions", ()):
            for block in region["blocks"]:
                for node in block["ops"]:
                    yield node
                    yield from cls._walk(node)

    def __init__(self, path, model, node, definitions):
        self.path, self.model, self.node, self.definitions = path, model, node, definitions
        self.name, self.operands = node["#"][2:], node["I"]
        self.attributes = {e["N"]: self._plain(e["AT"]) for e in node["A"] if e["N"] not in NOT_IN_SIGNATURES}
        self.operand_dims = [self._dims(each["%"]) for each in self.operands]
        self.result_dims = self._dims(node["O"][0]["%"]) if node["O"] else []

    def _plain(self, attribute):
        return [*map(self._plain, attribute["D"])] if attribute["#"] == "0.a_array" else attribute.get("D")

    def _dims(self, id):
        _, type = self.definitions.get(id, (None, {"#": ""}))
        return type["D"][1] if type["#"] == "0.t_dtensor" else []

    @staticmethod
    def _encoded(value, old):
        if isinstance(value, list):
            return old | {"D": [old["D"][0] | {"D": element} for element in value]}
        return {"#": {bool: "0.a_bool", int: "0.a_i32", str: "0.a_str"}[type(value)], "D": value}

    def _with_line(self, line):
        self.node["MUTATED"] = True
        text = json.dumps(self.model).replace(json.dumps(self.node), f"\n{line}\n")
        del self.node["MUTATED"]
        return text

    def _with(self, changes):
        return self._with_line(json.dumps(self.node | changes))

    def renamed(self, name):
        return self._with({"#": f"1.{name}"})

    def without(self, name):
        return self._with({"A": [entry for entry in self.node["A"] if entry["N"] != name]})

    def with_attribute(self, name, value):
        entries = []
        for entry in self.node["A"]:
            if entry["N"] == name:
                entry = entry | {"AT": self._encoded(value, entry["AT"])}
            entries.append(entry)
        return self._with({"A": entries})

    def with_operands(self, indexes):
        return self._with({"I": [self.operands[index] for index in indexes]})

    def with_undefined(self, index):
        return self._with({"I": replaced(self.operands, index, {"%": 99999})})

    def with_wrong_type(self, rng):
        """JSON repeats no types, so pass one element in place of its vector."""
        if self.name in TAKE_VECTORS:
            combine, _ = self.definitions[self.operands[0]["%"]]
            if combine["#"] == "0.combine":
                return self._with({"I": replaced(self.operands, 0, rng.choice(combine["I"]))})

    def without_brace(self, rng):
        # Not the op's last brace: nothing is wrong until the next op starts.
        line = json.dumps(self.node)
        at = rng.choice(
            [m.start() for m in re.finditer(r'"(?:\\.|[^"\\])*"|[{}]', line[:-1]) if m[0] in "{}"]
        )
        return self._with_line(line[:at] + line[at + 1 :])


def replaced(items, index, item):
    return [*items[:index], item, *items[index + 1 :]]


def undefined_value(op, rng):
    return op.operands and op.with_undefined(rng.randrange(len(op.operands)))


def unknown_op(op, rng):
    at = rng.randrange(len(op.name))
    return op.renamed(op.name[:at] + "zq" + op.name[at + 1 :])


def missing_attribute(op, rng):
    return op.attributes and op.without(rng.choice([*op.attributes]))


def mistyped_attribute(op, rng):
    if op.attributes:
        name = rng.choice([*op.attributes])
        return op.with_attribute(name, 7 if isinstance(op.attributes[name], str) else "seven")


def bad_enumeration_value(op, rng):
    if names := [name for name in ENUMERATIONS if name in op.attributes]:
        name = rng.choice(names)
        return op.with_attribute(name, op.attributes[name] + "X")


def wrong_operand_type(op, rng):
    return op.with_wrong_type(rng)


def wrong_operand_count(op, rng):
    kept = [*range(len(op.operands))]
    return kept and op.with_operands(rng.choice([kept[:-1], kept[1:], [*kept, 0]]))


def repeated_axis(op, rng):
    if op.name == "transpose" and len(perm := op.attributes["perm"]) > 1:
        source, target = rng.sample(range(len(perm)), 2)
        return op.with_attribute("perm", replaced(perm, target, perm[source]))


def dropped_brace(op, rng):
    return op.without_brace(rng)


def changed_stride(op, rng):
    if op.name in ("conv2d", "depthwise_conv2d", "pool2d") and op.attributes["data_format"] == "NCHW":
        axis, strides = rng.randrange(2), op.attributes["strides"]
        slides = not (op.attributes.get("adaptive") or op.attributes.get("global_pooling"))
        if slides and op.result_dims[2 + axis] > 2:
            return op.with_attribute("strides", replaced(strides, axis, strides[axis] * 2))


def changed_transpose_y(op, rng):
    if op.name == "matmul" and len({dim for dim in op.operand_dims[1][-2:] if dim > 0}) == 2:
        return op.with_attribute("transpose_y", not op.attributes["transpose_y"])


SHAPE_RULES = {"result-type-mismatch", "shape-conflict"}
MUTATIONS = {
    undefined_value: {"undefined-value"},
    unknown_op: {"unknown-op"},
    missing_attribute: {"missing-attribute"},
    mistyped_attribute: {"attribute-type"},
    bad_enumeration_value: {"attribute-value"},
    wrong_operand_type: {"operand-type-mismatch", "wrong-kind"},
    wrong_operand_count: {"operand-count"},
    repeated_axis: {"shape-conflict"},
    dropped_brace: {"syntax-error"},
    changed_stride: SHAPE_RULES,
    changed_transpose_y: SHAPE_RULES,
}


def errors_in(text, form):
    return [found for found in Document(text, form=form).diagnostics() if found.severity == "error"]


@cache
def ops_by_name(form):
    """Grouped, so that a rare op is tried as often as a common one."""
    kind, suffix = (TextOp, "pir") if form == "text" else (JsonOp, "json")
    groups = {}
    for path in sorted(PAIRS.glob(f"*/*.{suffix}")):
        if path.stem not in ("rare", "strings") and path.with_suffix(".pir").stat().st_size < 40_000:
            assert errors_in(path.read_text(encoding="utf-8"), form) == [], path
            for op in kind.all_in(path):
                groups.setdefault(op.name, []).append(op)
    return [*groups.values()]


def mutants(mutate, form, rng):
    """Up to `TRIALS`, taking one op of each name in turn."""
    groups = [rng.sample(group, len(group)) for group in ops_by_name(form)]
    rng.shuffle(groups)
    in_turn = (group[turn] for turn in range(max(map(len, groups))) for group in groups if turn < len(group))
    mutated = ((op, text) for op in in_turn if (text := mutate(op, rng)))
    return [mutant for _, mutant in zip(range(TRIALS), mutated, strict=False)]


@pytest.mark.parametrize("form", ["text", "json"])
@pytest.mark.parametrize("mutate", MUTATIONS, ids=lambda mutate: mutate.__name__)
def test_a_fault_is_an_error_on_its_line(mutate, form):
    tried = mutants(mutate, form, random.Random(f"{mutate.__name__} {form}"))
    assert len(tried) >= 10
    failures = []
    for op, text in tried:
        errors = errors_in(text, form)
        on_line = {error.rule for error in errors if error.span.line == op.row}
        if not on_line & MUTATIONS[mutate] or len(errors) > MOST_ERRORS:
            line = text.split("\n")[op.row].strip()
            failures.append(f"{op.path.relative_to(PAIRS)}: {line[:300]}\n  {errors[:4]}")
    assert not failures, "\n".join(failures)


def test_a_loop_value_keeps_its_dtype():
    """Paddle prints no type where these are defined."""
    text = (PAIRS / "3.0.0" / "branches.pir").read_text(encoding="utf-8")
    wrong = re.sub(r'("pd_op.transpose" \(%33\).*?)xf32>', r"\1xi16>", text)
    assert ["enters its loop as" in error.message for error in errors_in(wrong, "text")] == [True]
