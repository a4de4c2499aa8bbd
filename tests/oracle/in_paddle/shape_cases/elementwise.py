"""Every op of the catalog that shares an elementwise shape function and that `_C_ops` can build."""

import contextlib
from functools import partial

import paddle
from paddle import _C_ops

from pirls.dialects import catalog
from pirls.dialects.releases import release_named

SHARED = """Unchanged UnchangedInferMetaCheckAxis Softmax Elementwise BitwiseShift Compare LogicalBinary
LogicalNot Isfinite CompareAll AllValueCompare ValueCompare RealAndImag Complex Cast Lerp Increment
AllReduce AllToAll CIdentity DistBroadcast DistReduce AllGather ReduceScatter CConcat CSplit"""
FUNCTIONS = {name if "InferMeta" in name else f"{name}InferMeta" for name in SHARED.split()}
DTYPES = (
    "float32",
    "float32",
    "float32",
    "float16",
    "float64",
    "int32",
    "int64",
    "bool",
    "complex64",
    "uint8",
)
TRIAL_SHARE = 0.5
RELEASE = release_named(paddle.__version__)


def attribute(r, spec, rank):
    if spec.name in ("axis", "dim"):
        return r.axis(rank)
    if spec.kind == "dtype":
        return getattr(paddle.base.core.DataType, r.pick("FLOAT16", "INT64", "BOOL", "COMPLEX64"))
    if spec.kind == "bool":
        return r.flag()
    if spec.default is not None:
        return list(spec.default) if isinstance(spec.default, tuple) else spec.default
    return {"str": "text", "i32": 1, "i64": 1}.get(spec.kind, [1] if spec.kind.endswith("[]") else 0.5)


def build(signature, r):
    dims, dtype = r.dims(), r.choice(DTYPES) if r.trial else "float32"
    arguments = []
    for port in signature.operands:
        if port.constant:
            arguments.append(1.0 if port.constant == "scalar" else [1])
        elif port.optional:
            arguments.append(None)
        else:
            own = r.broadcastable(dims) if r.trial % 4 >= 2 else dims
            arguments.append(r.tensor(own, r.choice(DTYPES) if r.trial % 6 == 5 else dtype))
    attributes = {spec.name: attribute(r, spec, len(dims)) for spec in signature.attributes}
    if "nranks" in attributes:
        attributes["nranks"] = r.randint(1, 3)
    # Not every op takes its constant operands in the catalog's order, or every dtype, or has a gradient.
    with contextlib.suppress(Exception):
        out = getattr(_C_ops, signature.name.removeprefix("pd_op."))(*arguments, *attributes.values())
        if r.trial % 2 == 0 and not signature.name.endswith("_") and "grad" not in signature.name:
            r.backward(out)


SIGNATURES = (
    catalog.lookup(name, RELEASE) for name in catalog.op_names(RELEASE) if name.startswith("pd_op.")
)
CASES = {
    name: partial(build, signature)
    for signature in SIGNATURES
    if signature.shape_function in FUNCTIONS
    and not signature.name.endswith(("_sp", "_sp_"))
    and "put_along_axis" not in signature.name  # its operands differ in kind, so it has a case of its own
    and hasattr(paddle.base.libpaddle.pir.ops, name := signature.name.removeprefix("pd_op."))
}


def case_where(r):
    dims = r.dims()
    r.backward(_C_ops.where(r.tensor(dims, "bool"), r.tensor(dims), r.tensor(dims)))


def case_real_and_imag(r):
    x = r.tensor(dtype=r.pick("complex64", "complex128"))
    r.backward([paddle.real(x), paddle.imag(x)])


def case_increment(r):
    paddle.increment(r.exact(r.pick([], [1]), r.pick("float32", "int64")))


def case_dropout(r):
    r.backward(
        paddle.nn.functional.dropout(r.tensor(dtype=r.pick("float32", "float16")), 0.3, training=r.flag())
    )


def case_add_n(r):
    dims = r.dims()
    paddle.add_n([r.tensor(r.pick(dims, dims, dims, r.dims())) for _ in range(r.randint(1, 3))])


def case_scale_and_clip(r):
    x = r.tensor(dtype=r.pick("float32", "int64"))
    paddle.clip(paddle.scale(x, 2.5, 1.0), 0, 1)
    paddle.assign(x, r.tensor(dtype=x.dtype.name.lower()))


def sparse(name, count, r):
    dims = r.dims(2, 2)
    getattr(_C_ops, f"sparse_{name}")(*(_C_ops.sparse_to_sparse_coo(r.tensor(dims), 2) for _ in range(count)))


SPARSE = {1: "abs sin relu sqrt isnan coalesce to_dense", 2: "add subtract multiply divide"}
CASES |= {
    f"sparse_{name}": partial(sparse, name, count)
    for count, names in SPARSE.items()
    for name in names.split()
}
