"""Paddle runs these programs, although it declares a type in them wrongly."""

from pathlib import Path

import pytest

import pirls
from tests.lint.written import found, given, op, text_of

TILE = """{
(%0) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[2,3]} : () -> tensor<2x3xf32>
(%1) = REPEATS : () -> tensor<2xi64>
(%2) = "pd_op.tile" (%0, %1) {} : (tensor<2x3xf32>, tensor<2xi64>) -> tensor<DIMSxf32>
}"""
FULL = '"pd_op.full" () {dtype:int64,place:Place(cpu),shape:[2],value:2}'
LIST = '"pd_op.full_int_array" () {dtype:int64,place:Place(cpu),value:[2,2]}'
LOOKUP = """{
(%0) = "pd_op.data" () {dtype:int64,name:"ids",place:Place(cpu),shape:[5]} : () -> tensor<5xi64>
(%1) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[9]} : () -> tensor<9xf32>
(%2, %3, %4, %5) = "pd_op.unique" (%0) {axis:[],dtype:int64,is_sorted:true,return_counts:false,\
return_index:false,return_inverse:false} : (tensor<5xi64>) -> tensor<-1xf32>, tensor<-1xi64>, \
tensor<-1xi64>, tensor<-1xi64>
(%6) = "pd_op.assign" (SOURCE) {} : (tensor<DIMSxf32>) -> tensor<DIMSxf32>
(%7) = "pd_op.index_select" (%1, %6) {axis:0} : (tensor<9xf32>, tensor<DIMSxf32>) -> tensor<DIMSxf32>
}"""


def errors(program):
    return [finding.rule for finding in pirls.check(program) if finding.severity == "error"]


def test_tile_as_the_first_release_saves_it():
    assert errors(pirls.load(Path(__file__).parents[1] / "data/cases/tile_30.json")) == []


@pytest.mark.parametrize(
    ("repeats", "dims", "is_wrong"),
    [(FULL, "2x6", False), (FULL, "4x6", False), (FULL, "2x9", True), (LIST, "2x6", True)],
)
def test_only_a_full_may_be_read_as_one_number(repeats, dims, is_wrong):
    program = pirls.loads(TILE.replace("REPEATS", repeats).replace("DIMS", dims))
    assert errors(program) == ["result-type-mismatch"] * is_wrong


def test_a_full_of_fractions_is_no_list_of_repeats():
    text = TILE.replace("REPEATS", FULL).replace("DIMS", "4x6")
    assert errors(pirls.loads(text.replace("int64", "float32").replace("i64", "f32"))) == ["shape-conflict"]


@pytest.mark.parametrize(("source", "dims", "found"), [("%2", "-1", []), ("%1", "9", ["shape-conflict"])])
def test_what_unique_gives_may_be_an_index(source, dims, found):
    assert errors(pirls.loads(LOOKUP.replace("SOURCE", source).replace("DIMS", dims))) == found


def test_a_perm_that_is_too_long_is_excused_only_after_onednn():
    def errors(activation):
        lines = (
            given("%x:2x3xf32"),
            op(activation, "%y:2x3xf32", "%x:2x3xf32"),
            op("transpose", "%z:2x1x3xf32", "%y:2x3xf32", "perm:[0,2,1]"),
        )
        return [each for each in found(*lines) if "shape-conflict" in each]

    assert errors("relu") == ["3 error shape-conflict"]
    assert errors("onednn_op.relu") == []


@pytest.mark.parametrize(("theta", "is_sound"), [("2x3", True), ("3x4", False)])
def test_the_grid_of_an_image_may_be_declared_as_a_volumes(theta, is_sound):
    grid, image = "%grid:-1x-1x-1x-1x3xf32", "%x:-1x4x-1x-1xf32"
    lines = (
        given(image),
        given(f"%theta:-1x{theta}xf32"),
        given("%size:-1xi64"),
        op("affine_grid", grid, f"%theta:-1x{theta}xf32 %size:-1xi64", "align_corners:true"),
        op(
            "grid_sample",
            "%y:-1x4x-1x-1x-1xf32",
            f"{image} {grid}",
            'align_corners:true,mode:"bilinear",padding_mode:"zeros"',
        ),
    )
    assert [each for each in found(*lines) if "error" in each] == (
        [] if is_sound else ["5 error shape-conflict"]
    )


def test_a_transposed_convolution_may_pad_an_unknown_side(tmp_path):
    """Paddle declares -1 + 1 for it, and goes on with that 0."""
    x, w, y = "%x:1x2x-1x4xf32", "%w:2x2x3x3xf32", "%y:1x2x0x10xf32"
    plain = 'data_format:"NCHW",dilations:[1,1],groups:1,padding_algorithm:"EXPLICIT",paddings:[0,0]'
    lines = (
        op("data", x, "", 'dtype:float32,name:"x",place:Place(cpu),shape:[1,2,-1,4]'),
        op("data", w, "", 'dtype:float32,name:"w",place:Place(cpu),shape:[2,2,3,3]'),
        op("full_int_array", "%size:0xi64", "", "dtype:int64,place:Place(cpu),value:[]"),
        op("conv2d_transpose", y, f"{x} {w} %size:0xi64", f"{plain},output_padding:[1,1],strides:[2,2]"),
        op("shape64", "%dims:4xi64", y),
        op("fetch", "%out:4xi64", "%dims:4xi64", 'col:0,name:"dims"'),
    )
    (tmp_path / "m.pir").write_text(f"// pir version=4 trainable=true\n{text_of(*lines)}")
    simplified = pirls.load(pirls.edit(tmp_path / "m.pir", tmp_path / "s.json", simplify=True).path)
    assert simplified.outputs["dims"].op.operands[0].shape == (1, 2, -1, 10)
