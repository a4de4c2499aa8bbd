import pytest

import pirls


def tensor(dims):
    return f"tensor<{'x'.join(map(str, dims))}xf32>"


def macs(name, operands, result, attributes=""):
    """An operand that is a list stands for a list of tensors."""
    lines, values, types = [], [], []

    def define(op, type):
        lines.append(f"(%{len(lines)}) = {op} -> {type}")
        return f"%{len(lines) - 1}"

    def given(dims):
        attributes = f'dtype:float32,name:"x{len(lines)}",place:Place(cpu),shape:{[*dims]}'
        return define(f'"pd_op.data" () {{{attributes}}} : ()', tensor(dims))

    for operand in operands:
        if isinstance(operand, list):
            parts, listed = ", ".join(map(given, operand)), ",".join(map(tensor, operand))
            types.append(f"vec[{listed}]")
            values.append(define(f'"builtin.combine" ({parts}) {{}} : ({listed})', types[-1]))
        else:
            types.append(tensor(operand))
            values.append(given(operand))
    define(f'"pd_op.{name}" ({", ".join(values)}) {{{attributes}}} : ({", ".join(types)})', tensor(result))
    return pirls.info(pirls.loads("\n".join(["// pir version=4", "{", *lines, "}"])))


@pytest.mark.parametrize(
    ("name", "operands", "result", "attributes", "expected"),
    [
        ("conv2d", [(2, 6, 9, 9), (4, 3, 3, 3)], (2, 4, 7, 7), "groups:2", 2 * 4 * 49 * 27),
        ("conv2d", [(2, 9, 9, 6), (4, 6, 3, 3)], (2, 7, 7, 4), 'data_format:"NHWC"', 2 * 4 * 49 * 54),
        ("depthwise_conv2d", [(1, 6, 9, 9), (6, 1, 3, 3)], (1, 6, 7, 7), "groups:6", 6 * 49 * 9),
        ("conv3d", [(1, 2, 4, 4, 4), (5, 2, 2, 2, 2)], (1, 5, 3, 3, 3), "", 5 * 27 * 16),
        ("conv2d_transpose", [(1, 6, 5, 5), (6, 4, 2, 2)], (1, 4, 10, 10), "strides:[2,2]", 6 * 25 * 16),
        ("deformable_conv", [(1, 3, 5, 5), (1, 18, 3, 3), (4, 3, 3, 3)], (1, 4, 3, 3), "", 4 * 9 * 27),
        ("matmul", [(7, 2, 3), (3, 5)], (7, 2, 5), "", 7 * 2 * 3 * 5),
        ("matmul", [(3, 2), (5, 3)], (2, 5), "transpose_x:true,transpose_y:true", 2 * 3 * 5),
        ("matmul", [(2, -1), (3,)], (2,), "", 6),
        ("matmul", [(-1, 3), (3, 5)], (-1, 5), "", None),
        ("addmm", [(2, 5), (2, 3), (3, 5)], (2, 5), "", 30),
        ("fc", [(2, 3, 4), (12, 5)], (2, 5), "in_num_col_dims:1", 120),
        ("linear_v2", [(2, 3), (3, 5), (5,)], (2, 5), "", 30),
        ("einsum", [[(7, 2, 3), (1, 3, 5)]], (7, 2, 5), 'equation:"...ij,...jk->...ik"', 210),
        ("einsum", [[(2, 3)]], (3, 2), 'equation:"ij->ji"', 0),
        ("flash_attn", [(1, 5, 2, 8), (1, 7, 2, 8), (1, 7, 2, 8)], (1, 5, 2, 8), "", 2 * 2 * 5 * 7 * 8),
        ("rnn", [(5, 2, 3), [(1, 2, 4)], [(16, 3), (16, 4), (16,), (16,)]], (5, 2, 4), "", 10 * 16 * 7),
        ("relu", [(-1, 3)], (-1, 3), "", 0),
    ],
)
def test_multiply_adds(name, operands, result, attributes, expected):
    found = macs(name, operands, result, attributes)
    assert (found["macs"], found["uncounted_ops"]) == (expected, [])


def test_an_op_without_its_operands_has_no_count():
    assert macs("conv2d", [(1, 3, 8, 8)], (1, 3, 8, 8))["macs"] is None


def test_what_has_no_formula_is_named():
    assert macs("matmul_grad", [(2, 2)] * 3, (2, 2))["uncounted_ops"] == ["pd_op.matmul_grad"]
    assert macs("bilinear_interp", [(2, 2)], (2, 2))["uncounted_ops"] == []
