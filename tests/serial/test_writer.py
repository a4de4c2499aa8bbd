import json
from pathlib import Path

import pytest

from pirls.dialects.op_table import op_table
from pirls.dialects.releases import NEWEST, release_of_version
from pirls.ir.attributes import Attribute
from pirls.ir.operations import Argument, Operation, Value
from pirls.ir.problems import Refusal
from pirls.ir.program import Program
from pirls.ir.types import SimpleType
from pirls.serial.omissions import writing_warnings
from pirls.serial.source import JsonSource
from pirls.serial.writer import write_json

PAIRS = Path(__file__).parents[1] / "data" / "pairs"
TABLE = op_table(NEWEST)
F32 = SimpleType("f32")
ONE = Attribute("i32", 1)


def add(program, name, operands=(), results=(), **attributes):
    op = Operation(name, attributes)
    program.block.append(op)
    program.scope.bind(op, operands)
    op.results = [Value(result, F32, op) for result in results]
    for value in op.results:
        program.scope.define(value)
    return program


def written_ops(program):
    return json.loads(write_json(program, TABLE))["program"]["regions"][0]["blocks"][0]["ops"]


def warnings(program):
    return [problem.message for problem in writing_warnings(program, TABLE)]


@pytest.mark.parametrize("path", sorted(PAIRS.glob("*/*.json")), ids=lambda p: f"{p.parent.name}/{p.stem}")
def test_paddles_bytes_come_back(path):
    text = path.read_bytes().decode()
    source = JsonSource(text)
    (program,) = source.programs
    table = op_table(release_of_version(program.version))
    assert [*source.errors(), *source.assumptions(program), *writing_warnings(program, table)] == []
    assert write_json(program, table, indent=text.startswith("{\n")) == text


def test_indenting_leaves_strings_alone():
    program = add(Program(4), "my.op", text=Attribute("str", '[{,:\\"}]\\'))
    assert write_json(program, TABLE, indent=True) == json.dumps(
        json.loads(write_json(program, TABLE)), indent=4
    )


def test_keyword_arguments():
    program = Program(4)
    program.block.arguments.append(Argument("%kwarg_x", F32, program.block, "x"))
    text = write_json(program, TABLE)
    assert '"args":[],"kwargs":[{"#":-1,"TT":{"#":"0.t_f32"},"key":"x"}],"ops":[]' in text
    assert write_json(JsonSource(text).programs[0], TABLE) == text


def test_bookkeeping_is_dropped_only_where_paddle_drops_it():
    program = Program(4)
    for name in ("pd_op.relu", "pd_op.relu", "my.op"):
        add(program, name, mine=ONE, origin_id=ONE, op_callstack=ONE)
    names = [[entry["N"] for entry in op["A"]] for op in written_ops(program)]
    assert names == [["mine"], ["mine"], ["mine", "origin_id"]]
    assert [(text.split("`")[1], text[-10:]) for text in warnings(program)] == [
        ("origin_id", "(2 places)"),
        ("op_callstack", "(3 places)"),
    ]


def test_a_parameter_gets_default_flags():
    name = Attribute("str", "w")
    program = add(
        Program(4), "builtin.parameter", (), "a", parameter_name=name, op_role=ONE, struct_name=name
    )
    (op,) = written_ops(program)
    assert (op["A"], op["OA"]) == ([0, 1, 0, "w"], [1, 1, 1])
    assert (op["DA"][0]["N"], op["QA"][0]["N"]) == ("op_role", "struct_name")


def test_stacks_are_left_out_unless_their_values_are_needed():
    program = add(Program(4), "cf.stack_create", (), "sio")
    add(add(program, "cf.tuple_push", "i"), "cf.tuple_pop", "o", "x")
    add(program, "my.op", (), "y")
    assert [(op["#"], op["O"][0]["%"]) for op in written_ops(program)] == [("my.op", 1)]
    assert len(warnings(program)) == 3
    add(program, "my.op", "x")
    assert len(written_ops(program)) == 5
    assert warnings(program) == []


def test_an_infinite_complex_part_is_reported():
    assert "null" in warnings(add(Program(4), "my.op", z=Attribute("c64", complex("inf"))))[0]


@pytest.mark.parametrize(
    ("program", "rule", "named"),
    [
        (add(Program(4), "my.op", ["%9"]), "undefined-value", "%9"),
        (add(Program(4), "py_op.f", fn_ptr=Attribute("pointer", "0x1")), "no-json-form", "fn_ptr"),
        (add(add(Program(4), "relu(phi_kernel)", (), "a"), "abs(phi_kernel)", "a"), "no-json-form", "relu"),
        (add(Program(4), "builtin.parameter", (), "a"), "no-json-form", "parameter_name"),
        (add(Program(4), "1.relu"), "no-json-form", "1.relu"),
    ],
)
def test_refusal(program, rule, named):
    with pytest.raises(Refusal) as caught:
        write_json(program, TABLE)
    (problem,) = caught.value.problems
    assert problem.rule == rule
    assert named in problem.message
