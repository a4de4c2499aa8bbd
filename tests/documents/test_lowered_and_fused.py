"""What people are shown of the ops that Paddle's passes make."""

from pirls.diffing.comparison import compare
from pirls.diffing.report import render_brief
from pirls.documents.document import Document
from pirls.documents.logs.history import history_of, op_on_line
from pirls.documents.logs.telling import listed_name, tell
from pirls.query.matching import Search
from pirls.query.patterns import parse
from tests.lint.written import OPTIONS, given, kernel, op, text_of

X, Y = (f"%{name}:cpu_tensor<-1x4xf32>" for name in "xy")
DATA = 'dtype:float32,name:"x",place:Place(cpu),shape:[-1,4]'


def opened(*lines):
    document = Document(text_of(*lines), OPTIONS)
    return document, document.source.programs[0]


def test_kernels_keep_the_names_of_dims():
    document, program = opened(
        kernel("data", X, "", DATA),
        kernel("transpose", "%t:cpu_tensor<4x-1xf32>", X, "perm:[1,0]"),
        kernel("onednn_to_paddle_layout", Y, X, "dst_layout:0"),
        kernel("nonzero", "%n:cpu_tensor<-1x2xi64>", X),
    )
    sizes, ops = document.sizes(program), program.block.ops
    assert [sizes.plain(each.results[0]) for each in ops] == [["N", 4], [4, "N"], ["N", 4], [None, 2]]
    [unknown] = sizes.dims_of(ops[-1].results[0])[0].symbols
    assert (unknown.kind, unknown.op) == ("data", ops[-1])


def test_a_pattern_sees_the_shape_of_a_kernel():
    _, program = opened(given(X), kernel("relu", Y, X))
    assert len(Search(parse("relu{shape=[?,4]}"), program).matches) == 1
    assert not Search(parse("relu{rank=3}"), program).matches


def test_a_fused_op_stands_under_the_layer_of_its_parts():
    x, w, y, z = (f"%{name}:2x2xf32" for name in "xwyz")
    layer = 'struct_name:"/Head/"'
    start, end = [given(x), given(w)], op("fetch", "%o:2x2xf32", z, 'col:0,name:"o"')
    document, before = opened(*start, op("matmul", y, f"{x} {w}", layer), op("relu", z, y, layer), end)
    _, after = opened(*start, op("fc", z, f"{x} {w}"), end, op("tanh", y, x, 'struct_name:"/Other/"'))
    table = document.table(before)
    lines = "".join(render_brief(compare(before, after), table, table, lambda text, _: text)).splitlines()
    fused = next(at for at, line in enumerate(lines) if "fc(" in line)
    assert [line for line in lines[:fused] if line.startswith("//")] == ["// Head"]


def test_a_kernel_of_onednn_is_listed_with_its_op():
    onednn = op("onednn_kernel.phi_kernel", Y, X, 'op_name:"onednn_op.fc"')
    _, program = opened(given(X), kernel("relu", "%r:cpu_tensor<-1x4xf32>", X), onednn)
    assert [*map(listed_name, program.block.ops)] == [
        "builtin.parameter",
        "relu(phi_kernel)",
        "onednn_kernel.phi_kernel (onednn_op.fc)",
    ]


def test_what_only_prepares_a_fusions_weights_is_not_followed():
    x, w, root, y = (f"%{name}:2xf32" for name in ("x", "w", "root", "y"))
    start = [op("data", x, "", 'name:"x"'), given(w)]
    end = op("fetch", "%o:2xf32", y, 'name:"o"')
    plain = text_of(*start, op("divide", y, f"{x} {w}"), end)
    fused, tuned = (
        text_of(*start, op("reciprocal", root, w, each), op("multiply", y, f"{x} {root}"), end)
        for each in ("", "fast:true")
    )
    document = Document(f"IR before fuse\n{plain}IR after fuse\n{fused}IR after tune\n{tuned}")

    def later(name):
        line = next(at for at, text in enumerate(document.source.lines) if name in text)
        return [tell(step, str) for step in history_of(document).later(op_on_line(document, line))]

    assert later("divide") == ["fuse made reciprocal and multiply from divide"]
    assert later("reciprocal") == ["tune changed reciprocal: fast"]
