"""`compare` passes only what it has shown, on the real runtimes."""

import re
import zipfile

import numpy as np
import pytest

import pirls as api
from tests.targets.building import EMPTY

pytestmark = [pytest.mark.xdist_group("runner"), pytest.mark.filterwarnings("ignore::UserWarning")]
ON_LITE = {"on": ["paddle", "lite"]}


class Net:
    """`net.relu(x)` adds that op, and gives its result."""

    def __init__(self):
        self.program = api.loads(EMPTY)

    def __getattr__(self, op):
        return lambda *operands, **attributes: self.program.insert(op, operands, attributes).results[0]

    def input(self, name, shape):
        return self.data(name=name, shape=shape, dtype="float32", place="undefined")

    def weight(self, name, *shape):
        return self.program.add_parameter(name, np.random.default_rng(0).normal(size=shape).astype("f"))

    def save(self, path, **outputs):
        for name, value in outputs.items():
            self.fetch(value, name=name)
        api.save(self.program, path)


def test_an_output_that_b_lacks_fails_and_one_that_it_adds_does_not(pirls, tmp_path):
    for file, names in (("two.pir", ["tanh", "sin"]), ("one.pir", ["tanh"])):
        x = (net := Net()).input("x", [4])
        net.save(tmp_path / file, **{name: getattr(net, name)(x) for name in names})
    status, out, _ = pirls("compare", "two.pir", "one.pir")
    assert status == 1
    assert re.search("sin .*MISSING in B", out)
    assert pirls("compare", "one.pir", "two.pir")[0] == 0


@pytest.mark.parametrize(("last", "cause"), [("relu", "none follows"), ("acosh", "all are NaN")])
def test_outputs_that_ignore_made_up_inputs_show_nothing(pirls, tmp_path, last, cause):
    x = (net := Net()).input("x", [-1, 4])
    net.save(tmp_path / "a.pir", y=getattr(net, last)(net.scale(x, 1.0, bias=-5.0)))
    status, _, err = pirls("compare", "a.pir", "a.pir")
    assert status == 1
    assert re.search(f"show nothing, since {cause}.*real inputs", err)
    np.save(tmp_path / "x.npy", np.full([2, 4], 7, "f"))
    status, out, _ = pirls("compare", "a.pir", "a.pir", "--feed", "x=x.npy")
    assert status == 0
    assert "second size" not in out


def test_an_output_that_seldom_moves_and_a_constant_one_are_compared(pirls, tmp_path):
    x = (net := Net()).input("x", [4096])
    bright = net.round(net.mean(x))  # 0 for any plain noise
    net.save(tmp_path / "a.pir", bright=bright, count=net.numel(x))
    assert pirls("compare", "a.pir", "a.pir")[0] == 0


def test_lite_goes_wrong_at_the_second_size(pirls, tmp_path):
    """A `.pdmodel` with the convolution as it is, whatever `convert` would do to protect it."""
    x = (net := Net()).input("x", [1, 8, -1, -1])
    net.save(tmp_path / "a.json", y=net.conv2d(x, net.weight("w", 8, 8, 3, 3), paddings=[1, 1]))
    assert pirls("convert", "a.json", "--target", "paddle2", "-o", "b.pdmodel", on=[])[0] == 0
    command = "compare", "a.json", "b.pdmodel", "--runtime", "paddle", "--runtime", "lite"
    status, out, _ = pirls(*command, **ON_LITE)
    assert status == 1
    assert re.search(r"64, 64\]  agrees.*\nAt the second size:\n.*97, 129\]  DIFFERS", out)
    assert pirls(*command, "--shape", "x=1,8,8,8", **ON_LITE)[0] == 0
    status, out, _ = pirls(*command, "--shape", "x=1,8,8,8", "--shape", "x=1,8,10,12", **ON_LITE)
    assert status == 1
    assert "[1, 8, 10, 12]  DIFFERS" in out


def test_a_model_that_fails_only_at_the_second_size(pirls, tmp_path):
    for file, size in (("a.pir", -1), ("b.pir", 4)):
        x = (net := Net()).input("x", [-1, 4])
        net.save(tmp_path / file, y=net.reshape(x, [size]))
    status, _, err = pirls("compare", "a.pir", "b.pir")
    assert status == 1
    assert re.search(r"b.pir fails on .* at the second size: .*\n  at .*reshape", err)


def test_the_second_size_is_one_that_the_model_takes_though_no_shape_tells(pirls, tmp_path):
    x = (net := Net()).input("x", [-1, -1])
    positions = net.cast(net.cumsum(net.ceil(net.sigmoid(x)), 1), dtype="int64")
    net.save(
        tmp_path / "a.json", y=net.add(x, net.sum(net.embedding(positions, net.weight("w", 65, 2)), [2]))
    )
    status, out, err = pirls("compare", "a.json", "a.json")
    assert status == 0, err
    assert re.search(r"second size:\ny  float32 \[2, 32\]", out)


def test_a_detector_gets_its_sizes_and_may_give_its_boxes_in_any_order(pirls, tmp_path):
    for file in ("a.pir", "b.pir"):
        image = (net := Net()).input("image", [1, 3, 4, 6])
        size = net.divide(net.input("im_shape", [1, 2]), net.input("scale_factor", [1, 2]))
        numbers = net.sigmoid(net.reshape(image, [12, 6]))
        labels = net.round(net.slice(numbers, [0], [1], axes=[1], infer_flags=[1], decrease_axis=[]))
        rest = net.slice(numbers, [1], [6], axes=[1], infer_flags=[1], decrease_axis=[])
        boxes = net.concat([labels, rest], 1)
        net.save(tmp_path / file, boxes=net.flip(boxes, axis=[0]) if file == "b.pir" else boxes, size=size)
    status, out, err = pirls("compare", "a.pir", "b.pir")
    assert status == 0, out
    assert "agrees; B gives the boxes in another order" in out
    assert '"im_shape": float32 [1, 2] with rows of [4, 6]' in err
    assert pirls("run", "a.pir", "-o", "out.npz")[0] == 0
    assert np.load(tmp_path / "out.npz")["size"].tolist() == [[4, 3]]


LOOP = """{
    (%x) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[4]} : () -> tensor<4xf32>
    (%zero) = "pd_op.full" () {dtype:float32,place:Place(cpu),shape:[1],value:0} : () -> tensor<1xf32>
    (%one) = "pd_op.full" () {dtype:float32,place:Place(cpu),shape:[1],value:1} : () -> tensor<1xf32>
    (%two) = "pd_op.full" () {dtype:float32,place:Place(cpu),shape:[1],value:2} : () -> tensor<1xf32>
    (%end) = "pd_op.full" () {dtype:float32,place:Place(cpu),shape:[1],value:6} : () -> tensor<1xf32>
    (%go) = "pd_op.less_than" (%zero, %end) {} : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xb>
    (%count, %last) = "pd_op.while" (cond=%go, inputs=%zero, %x) {
    ^%at, %each
        (%moved) = "pd_op.sin" (%each) {} : (tensor<4xf32>) -> tensor<4xf32>
        (%late) = "pd_op.less_than" (%two, %at) {} : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xb>
        (%next) = "pd_op.if" (%late) {} -> tensor<4xf32> {
            (%then) = "pd_op.LATE" (%moved) {} : (tensor<4xf32>) -> tensor<4xf32>
            () = "cf.yield" (%then) {} : (tensor<4xf32>) ->
        } else {
            (%else) = "pd_op.atan" (%moved) {} : (tensor<4xf32>) -> tensor<4xf32>
            () = "cf.yield" (%else) {} : (tensor<4xf32>) ->
        }
        (%after) = "pd_op.add" (%at, %one) {} : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
        (%again) = "pd_op.less_than" (%after, %end) {} : (tensor<1xf32>, tensor<1xf32>) -> tensor<1xb>
        () = "cf.yield" (%again, %after, %next) {} : (tensor<1xb>, tensor<1xf32>, tensor<4xf32>) ->
    }
    (%y) = "pd_op.fetch" (%last) {col:0,name:"y"} : (tensor<4xf32>) -> tensor<4xf32>
}"""


def test_the_op_in_a_loop_is_blamed_with_the_turn_in_which_it_first_differs(pirls, tmp_path):
    for name in ("tanh", "sinh"):
        (tmp_path / f"{name}.pir").write_text(LOOP.replace("LATE", name))
    status, out, err = pirls("compare", "tanh.pir", "sinh.pir")
    assert status == 1, err
    assert re.search(r"A: tanh.pir:13:.*tanh\(.*\n  B: sinh.pir:13:.*sinh\(.*\n  In turn 4 of its loop", out)


def test_made_up_weights_keep_a_deep_network_alive(pirls, tmp_path):
    x = (net := Net()).input("x", [1, 16, -1, -1])
    for layer in range(30):
        x = net.conv2d(x, net.weight(f"w{layer}", 16, 16, 1, 1))
        x = net.hardswish(net.add(x, net.reshape(net.weight(f"b{layer}", 16), [1, 16, 1, 1])))
    net.save(tmp_path / "a.json", y=x)
    (tmp_path / "a.pdiparams").unlink()
    assert pirls("run", "a.json", "-o", "out.npz")[0] == 0
    y = np.load(tmp_path / "out.npz")["y"]
    assert 0.1 < y.std(axis=(2, 3)).mean() < 10  # only the input tells one pixel from another


def test_a_saved_output_is_never_named_like_a_path(pirls, tmp_path):
    x = (net := Net()).input("x", [4])
    net.save(tmp_path / "a.pir", **{"../../y": net.tanh(x), "____y": net.sin(x)})
    status, _, err = pirls("run", "a.pir", "-o", "out.npz")
    assert status == 0
    assert zipfile.ZipFile(tmp_path / "out.npz").namelist() == ["____y_.npy", "____y.npy"]
    assert 'holds "../../y" as "____y_"' in err
