import json
import math
import random
import struct

import pytest

from pirls.dialects.registry import ATTRIBUTE_KINDS, TYPE_IDS, TYPE_KINDS
from pirls.ir.attributes import Attribute, to_f32
from pirls.ir.types import (
    DenseTensor,
    DistTensor,
    OpaqueType,
    SelectedRows,
    SimpleType,
    SparseCooTensor,
    SparseCsrTensor,
    TensorArray,
    Vector,
)
from pirls.serial.floats import float_json
from pirls.serial.nodes import Malformed
from pirls.serial.payloads import NoJsonForm, decode_attribute, decode_type, encode_attribute, encode_type

F32, F32_JSON = SimpleType("f32"), '{"#":"0.t_f32"}'
DENSE, DENSE_JSON = DenseTensor(F32, (-1, 4)), f'{{"#":"0.t_dtensor","D":[{F32_JSON},[-1,4],"NCHW",[],0]}}'
MESH = Attribute("process_mesh", ((2,), (0, 1), ("mp",)))
MESH_JSON = '{"#":"4.a_process_mesh","D":[[2],[0,1],["mp"]]}'
DIST = Attribute("tensor_dist", (MESH, (-1, 0), ((0, 1),)))
DIST_JSON = f'{{"#":"4.a_tensor_dist","D":[{MESH_JSON},[-1,0],[[0,1]]]}}'

TYPES = [
    *((SimpleType(k.kind), f'{{"#":"{TYPE_IDS[k.kind]}"}}') for k in TYPE_KINDS.values() if k.size),
    (SimpleType("null"), '{"#":"NULL"}'),
    *((SimpleType(kind), f'{{"#":"2.t_{kind}"}}') for kind in ("stack", "inlet", "outlet")),
    (DENSE, DENSE_JSON),
    (Vector((DENSE, F32)), f'{{"#":"0.t_vec","D":[{DENSE_JSON},{F32_JSON}]}}'),
    (
        SelectedRows(F32, (3,), "NHWC", ((0, 2),), 8),
        f'{{"#":"1.t_selected_rows","D":[{F32_JSON},[3],"NHWC",[[0,2]],8]}}',
    ),
    (TensorArray(F32, (2,)), f'{{"#":"1.t_dense_tensor_array","D":[{F32_JSON},[2],"NCHW"]}}'),
    (
        SparseCooTensor(F32, (3, 4), (5,), "NCHW", DENSE, DENSE),
        f'{{"#":"1.t_sparse_coo_tensor","D":[{F32_JSON},[3,4],[5],"NCHW",{DENSE_JSON},{DENSE_JSON}]}}',
    ),
    (
        SparseCsrTensor(F32, (3,), "NCHW", DENSE, DENSE, DENSE),
        f'{{"#":"1.t_sparse_csr_tensor","D":[{F32_JSON},[3],"NCHW",{DENSE_JSON},{DENSE_JSON},{DENSE_JSON}]}}',
    ),
    (DistTensor(DENSE, DIST), f'{{"#":"4.t_dist_dtensor","D":[{DENSE_JSON},{DIST_JSON},[-1,2]]}}'),
    (OpaqueType("my.thing<3>"), '{"#":"my.thing","D":"<3>"}'),
    (OpaqueType("my.thing"), '{"#":"my.thing"}'),
    *(
        (OpaqueType("", kept), kept)
        for kept in ('{"#":"9.t_new","D":[1.5,{"a":null}]}', '{"#":"my.thing","D":"<3"}', '{"#":"cf.stack"}')
    ),
]
ATTRIBUTES = [
    ("bool", True, '{"#":"0.a_bool","D":true}'),
    ("i32", -(2**31), '{"#":"0.a_i32","D":-2147483648}'),
    ("i64", 2**63 - 1, '{"#":"0.a_i64","D":9223372036854775807}'),
    ("index", 7, '{"#":"0.a_index","D":7}'),
    ("f32", to_f32(0.9), '{"#":"0.a_f32","D":0.8999999761581421}'),
    ("f32", math.inf, '{"#":"0.a_f32","VD":"INF"}'),
    ("f64", -math.inf, '{"#":"0.a_f64","VD":"-INF"}'),
    ("f64", math.nan, '{"#":"0.a_f64","VD":"NaN"}'),
    ("f64", -0.0, '{"#":"0.a_f64","D":-0.0}'),
    ("c64", complex(1.5, -2), '{"#":"0.a_c64","D":[1.5,-2.0]}'),
    ("c128", complex(math.nan, 0.1), '{"#":"0.a_c128","D":[null,0.1]}'),
    ("str", '卷"\\\n\x01', '{"#":"0.a_str","D":"卷\\"\\\\\\n\\u0001"}'),
    ("tensorname", "w", '{"#":"0.a_tensorname","D":"w"}'),
    ("array", (MESH,), f'{{"#":"0.a_array","D":[{MESH_JSON}]}}'),
    ("type", DENSE, f'{{"#":"0.a_type","D":{DENSE_JSON}}}'),
    ("null", None, '{"#":"NULL"}'),
    ("intarray", (-1, 3), '{"#":"1.a_intarray","D":[-1,3]}'),
    ("scalar", ("float32", 0.5), '{"#":"1.a_scalar","D":["float32",0.5]}'),
    ("scalar", ("bool", True), '{"#":"1.a_scalar","D":["bool",true]}'),
    ("scalar", ("float16", 3), '{"#":"1.a_scalar","D":["float16",3]}'),
    ("scalar", ("uint64", 2**64 - 1), '{"#":"1.a_scalar","D":["uint64",18446744073709551615]}'),
    ("scalar", ("complex64", 1 + 2j), '{"#":"1.a_scalar","D":["complex64",1.0,2.0]}'),
    ("dtype", "float32", '{"#":"1.a_dtype","D":"float32"}'),
    ("layout", "NHWC", '{"#":"1.a_layout","D":"NHWC"}'),
    ("place", (9, 1, "npu"), '{"#":"1.a_place","D":[9,1,"npu"]}'),
    ("process_mesh", MESH.value, MESH_JSON),
    ("tensor_dist", DIST.value, DIST_JSON),
    ("op_dist", (MESH, (), (DIST,), -1), f'{{"#":"4.a_op_dist","D":[{MESH_JSON},[],[{DIST_JSON}],-1]}}'),
    ("opaque", ("my.thing<a<1>>", ""), '{"#":"my.thing","D":"<a<1>>"}'),
    ("opaque", ("", '{"#":"1.a_new","D":[1]}'), '{"#":"1.a_new","D":[1]}'),
]


@pytest.mark.parametrize(("type", "text"), TYPES)
def test_type(type, text):
    assert encode_type(type) == text
    assert decode_type(json.loads(text)) is type


@pytest.mark.parametrize(("kind", "value", "text"), ATTRIBUTES)
def test_attribute(kind, value, text):
    attribute = Attribute(kind, value)
    assert encode_attribute(attribute) == text
    assert decode_attribute(json.loads(text)) is attribute


def test_every_kind_is_covered():
    assert TYPE_KINDS.keys() - {type.kind for type, _ in TYPES} == {"undefined"}
    assert ATTRIBUTE_KINDS.keys() - {kind for kind, *_ in ATTRIBUTES} == {"pointer"}


@pytest.mark.parametrize(
    ("attribute", "named"),
    [
        (Attribute("pointer", "0x10"), "pointer"),
        (Attribute("type", DenseTensor(SimpleType("undefined"), ())), "undefined type"),
        (Attribute("type", OpaqueType("cpu_tensor<4xf32>")), "cpu_tensor<4xf32>"),
        (Attribute("opaque", ("", "{oops")), "oops"),
    ],
)
def test_no_json_form(attribute, named):
    with pytest.raises(NoJsonForm, match=named):
        encode_attribute(attribute)


@pytest.mark.parametrize(
    ("text", "path"),
    [
        ('{"#":"0.a_i32","D":2147483648}', ("D",)),
        ('{"#":"0.a_i32","D":true}', ("D",)),
        ('{"#":"0.a_f32","D":1e39}', ("D",)),
        ('{"#":"0.a_f64","D":1e999}', ("D",)),
        ('{"#":"0.a_f64","VD":"nan"}', ("VD",)),
        ('{"#":"0.a_str","D":"\\ud800"}', ("D",)),
        ('{"#":"0.a_str"}', ()),
        ('{"#":"0.t_f32"}', ("#",)),
        ('{"#":"1.a_intarray","D":[1,2.0]}', ("D", 1)),
        ('{"#":"1.a_scalar","D":["pstring",1]}', ("D", 0)),
        (DIST_JSON.replace("[[0,1]]", "[[0,7]]"), ("D", 2, 0)),
        (DIST_JSON.replace("4.a_process_mesh", "0.a_array"), ("D", 0, "#")),
    ],
)
def test_malformed_payload(text, path):
    with pytest.raises(Malformed) as caught:
        decode_attribute(json.loads(text))
    assert caught.value.path == path


# As Paddle 3.3.1 saved them. Python's `repr` differs on all of the first row.
@pytest.mark.parametrize(
    "text",
    [
        *("1e+15", "9.999999999999999e+22"),
        *("1.0", "0.0001", "1e-05", "100000000000000.0", "5e-324", "1.7976931348623157e+308"),
    ],
)
def test_floats_have_paddles_digits(text):
    assert float_json(float(text)) == text


def test_floats_read_back():
    chance = random.Random(0)
    for number in filter(math.isfinite, struct.unpack("3000d", chance.randbytes(24000))):
        assert float(float_json(number)) == number
