"""Patterns match by dataflow."""

import pytest

import pirls
from tests.targets.building import EMPTY


@pytest.fixture(scope="module")
def program():
    built = pirls.loads(EMPTY)

    def op(name, /, *operands, **attributes):
        return built.insert(name, operands, attributes).results[0]

    x, y = (op("data", name=name, shape=[-1, 4], dtype="float32", place="cpu") for name in "xy")
    product = op("matmul", op("transpose", x, perm=[1, 0]), y)
    square = op("multiply", product, product)
    joined = op("concat", [op("relu", x), op("leaky_relu", y, negative_slope=0.1)], 1)
    op("fetch", op("cast", op("multiply", square, product), dtype="int64"), name="a")
    op("fetch", joined, name="b")
    return built


@pytest.mark.parametrize(
    ("pattern", "ops"),
    [
        ("matmul(transpose(_), _)", "matmul"),
        ("pd_op.matmul(transpose)", "matmul"),
        ("matmul(_, transpose)", ""),
        ("matmul(_, _, _)", ""),
        ("multiply", "multiply multiply"),
        ("multiply($a, $a)", "multiply"),
        ("multiply(multiply($p=matmul), $p)", "multiply"),
        ("multiply($p=multiply, $p)", ""),
        ("relu | leaky_relu | tanh", "relu leaky_relu"),
        ("multiply($a=(multiply | matmul), $a | $b)", "multiply multiply"),
        ("concat([relu, leaky_relu])", "concat"),
        ("concat([relu])", ""),
        ("concat{axis=1}", "concat"),
        ("concat{axis!=1}", ""),
        ("leaky_relu{negative_slope=0.1}", "leaky_relu"),
        ("leaky_relu{negative_slope>0.1}", ""),
        ("leaky_relu{negative_slope>=0.1}", "leaky_relu"),
        ("transpose{perm=[1, _]}", "transpose"),
        ("matmul{transpose_x=false, transpose_y=false}", "matmul"),
        ("matmul{transpose_x=true}", ""),
        ("data{name='y'}", "data"),
        ("_{dtype=int64}", "cast fetch"),
        ("_{shape=[-1, 8]}", "concat fetch"),
        ("concat{shape=[?, 8]}", "concat"),
        ("_{shape=[4, _], users>1}", "matmul"),
        ("relu(_{rank=2, users=2})", "relu"),
    ],
)
def test_matches(program, pattern, ops):
    assert [match.op.name.partition(".")[2] for match in program.find(pattern)] == ops.split()


def test_captures_are_values(program):
    [match] = program.find("matmul(transpose($left), $right)")
    assert (match["left"], match["right"]) == (program.inputs["x"], program.inputs["y"])


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("matmull(_)", "`matmull`, which is no op.*`matmul`"),
        ("matmul(_", "expected .*`\\)`.* but found its end"),
        ("add(_, )", "at column 8; in a shell, put single quotes"),
        ("relu{users>many}", "`users>` needs a number"),
        ("relu(" * 100 + ")" * 100, "nests too deeply"),
    ],
)
def test_a_bad_pattern_is_named(program, pattern, message):
    with pytest.raises(pirls.Error, match=message):
        program.find(pattern)
