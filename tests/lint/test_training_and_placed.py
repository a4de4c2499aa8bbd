import pytest

from tests.lint.written import found, given, kernel, op

MATMUL = "transpose_x:false,transpose_y:false"


def errors(*lines):
    return [each.split()[2] for each in found(*lines) if each.split()[1] == "error"]


def on_cpu(values):
    return " ".join(f"{name}:cpu_tensor<{type}>" for name, type in (v.split(":") for v in values.split()))


def spread(values, mapping="[-1,-1]"):
    mesh = f"mesh_shape:[2],process_ids:[0,1],dims_mappings:{mapping}"
    return " ".join(
        f"{n}:pd_dist.tensor<{type},{mesh}>" for n, type in (v.split(":") for v in values.split())
    )


@pytest.mark.parametrize(("make", "place"), [(kernel, on_cpu), (op, spread)])
@pytest.mark.parametrize(
    ("weight", "result", "expected"),
    [("4x3", "8x3", []), ("7x3", "8x3", ["shape-conflict"]), ("4x3", "5x5", ["result-type-mismatch"])],
)
def test_shapes_are_checked_wherever_a_tensor_is(make, place, weight, result, expected):
    operands = place(f"%x:8x4xf32 %w:{weight}xf32")
    product = make("matmul", place(f"%y:{result}xf32"), operands, MATMUL)
    assert errors(*map(given, operands.split()), product) == expected


def test_a_kernel_takes_the_operands_of_its_op():
    x = on_cpu("%x:2xf32")
    assert errors(given(x), kernel("matmul", on_cpu("%y:f32"), x)) == ["operand-count"]


@pytest.mark.parametrize(("result", "expected"), [("3x2", []), ("2x3", ["result-type-mismatch"])])
def test_a_kernel_reads_lowered_constants(result, expected):
    x, shape = on_cpu("%x:6xf32 %s:2xi64").split()
    constant = kernel("full_int_array", shape, "", "dtype:int64,place:Place(cpu),value:[3,2]")
    assert (
        errors(given(x), constant, kernel("reshape", on_cpu(f"%y:{result}xf32"), f"{x} {shape}")) == expected
    )


@pytest.mark.parametrize(
    ("gradient", "fits"), [("2x3", True), ("-1x3", True), ("1x2x3", True), ("3x2", False), ("-1x9", False)]
)
def test_a_gradient_has_the_shape_of_the_forward_result(gradient, fits):
    operands = f"%x:2x4xf32 %w:4x3xf32 %g:{gradient}xf32"
    backward = op("matmul_grad", "%dx:2x4xf32 %dw:4x3xf32", operands, MATMUL)
    assert errors(*map(given, operands.split()), backward) == ([] if fits else ["gradient-mismatch"])


@pytest.mark.parametrize(("gradient", "expected"), [("4x3", []), ("3x5", ["gradient-mismatch"])])
def test_a_gradient_has_the_shape_of_its_parameter(gradient, expected):
    operands = f"%w:4x3xf32 %lr:1xf32 %g:{gradient}xf32 %m:4x3xf32"
    update = op("sgd_", "%p:4x3xf32 %q:4x3xf32", operands, "multi_precision:true")
    assert errors(*map(given, operands.split()), update) == expected
