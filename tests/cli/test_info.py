import json
import re
import shutil

import pytest

from dev import ROOT

PAIRS = ROOT / "tests/data/pairs"
ALL = ["3.0", "3.1", "3.2", "3.3"]
EXAMPLE = (ROOT / "examples/model.pir").read_text()


def info(pirls, path, **options):
    status, out, err = pirls("info", path, "--output-format", "json", **options)
    assert (status, err) == (0, "")
    return json.loads(out)


def without_targets(out):
    return re.sub(r"(?m)^Targets .*\n( .*\n)*", "", out).splitlines()


def program(*ops):
    return "\n".join(["// pir version=4", "{", *ops, "}"]).encode()


def parameter(number, name, type):
    return f'(%{number}) = "builtin.parameter" () {{parameter_name:"{name}"}} : () -> {type}'


def test_json_describes_the_model_and_counts_nested_ops(pirls):
    found = info(pirls, "model.json")
    counts = found.pop("op_counts")
    del found["layers"], found["targets"]
    assert found == {
        "programs": 1,
        "ops": 28,
        "custom_ops": [],
        "version": 4,
        "loads_on": ALL,
        "converts_to": ALL,
        "inputs": [{"name": "x", "dtype": "float32", "shape": [-1, 4], "sizes": ["N", 4]}],
        "outputs": [{"name": "fetch_name_0", "dtype": "float32", "shape": [-1, 3], "sizes": ["N", 3]}],
        "size_rules": [],
        "parameters": {"tensors": 2, "elements": 15, "bytes": 60},
        "unused_parameters": {"tensors": 0, "elements": 0, "bytes": 0},
        "macs": None,
        "macs_in_regions": 0,
        "uncounted_ops": [],
    }
    assert list(counts.items())[:3] == [("pd_op.full", 7), ("cf.yield", 3), ("pd_op.scale", 3)]
    assert sum(counts.values()) == 28


def test_the_table_says_the_same(pirls):
    status, out, _ = pirls("info", "model.json")
    assert status == 0
    assert without_targets(out)[:11] == [
        "File            model.json",
        "Format version  4 (Paddle 3.3)",
        "Loads on        3.0, 3.1, 3.2, 3.3",
        "Converts to     3.0, 3.1, 3.2, 3.3",
        "Inputs          x  float32  [N, 4]",
        "Outputs         fetch_name_0  float32  [N, 3]",
        "Parameters      15 elements in 2 tensors, 60 bytes",
        "Multiply-adds   unknown; put a size for each name in --shape x=N,4",
        "Custom ops      none",
        "Ops             28  in all, of 16 kinds",
        "                 7  pd_op.full",
    ]


def test_text_standard_input_and_a_folder_give_what_the_json_gives(pirls):
    (pirls.folder / "export").mkdir()
    shutil.copy(pirls.folder / "model.json", pirls.folder / "export/inference.json")
    expected = info(pirls, "model.json")
    assert info(pirls, "model.pir") == expected
    assert info(pirls, "-", input=EXAMPLE.encode()) == expected
    assert info(pirls, "export") == expected


@pytest.mark.parametrize(
    ("model", "version", "loads_on"), [("3.3.1/lenet.json", 4, ALL[1:]), ("3.0.0/lenet.json", 1, ALL)]
)
def test_wide_strides_do_not_load_on_the_oldest_release(pirls, model, version, loads_on):
    found = info(pirls, PAIRS / model)
    assert (found["version"], found["loads_on"], found["converts_to"]) == (version, loads_on, ALL)
    assert found["parameters"] == {"tensors": 10, "elements": 61610, "bytes": 246440}


def test_a_release_that_cannot_hold_a_value_is_no_target(pirls):
    steep = '(%1) = "pd_op.leaky_relu" (%0) {negative_slope:1e+300} : (tensor<2xf32>) -> tensor<2xf32>'
    found = info(pirls, "-", input=program(parameter(0, "w", "tensor<2xf32>"), steep))
    assert found["loads_on"] == found["converts_to"] == ["3.3"]


def test_the_configuration_does_not_change_what_loads(pirls):
    shutil.copy(PAIRS / "3.3.1/lenet.json", pirls.folder)
    expected = info(pirls, "lenet.json")
    (pirls.folder / "pirls.toml").write_text('paddle = "3.0"')
    assert info(pirls, "lenet.json") == expected


def test_a_program_with_no_json_form_loads_nowhere(pirls):
    found = info(pirls, "undefined.pir")
    assert (found["ops"], found["loads_on"], found["converts_to"]) == (1, [], [])


def test_a_program_with_errors_converts_but_does_not_load(pirls):
    found = info(pirls, "-", input=EXAMPLE.replace("transpose_x:false,", "").encode())
    assert (found["loads_on"], found["converts_to"]) == ([], ALL)


@pytest.mark.parametrize(
    ("model", "loads_on"),
    [("optimized_onednn_live", []), ("distributed_live", []), ("dtypes_live", []), ("custom_op_live", ALL)],
)
def test_what_paddle_saves_but_cannot_read_loads_nowhere(pirls, model, loads_on):
    assert info(pirls, PAIRS / f"3.3.1/{model}.json")["loads_on"] == loads_on


def test_a_log_is_counted_whole_and_described_by_its_last_program(pirls):
    log = f"before\n{EXAMPLE}after\n{EXAMPLE.replace('name:' + json.dumps('x'), 'name:' + json.dumps('y'))}"
    found = info(pirls, "-", input=log.encode())
    assert (found["programs"], found["ops"], found["op_counts"]["pd_op.full"]) == (2, 56, 14)
    assert [port["name"] for port in found["inputs"]] == ["y"]
    assert "Programs        2;" in pirls("info", "-", input=log.encode())[1]


def test_an_excerpt_has_no_release(pirls):
    excerpt = EXAMPLE.splitlines()[4].encode()
    found = info(pirls, "-", input=excerpt)
    assert (found["ops"], found["version"], found["loads_on"]) == (1, None, [])
    assert "a part of a program" in pirls("info", "-", input=excerpt)[1]


def test_custom_ops_are_listed(pirls):
    model = PAIRS / "3.3.1/custom_op_live.json"
    needed = info(pirls, model)["custom_ops"]
    assert needed
    assert all(
        name.startswith("custom_op.") and name.partition(".")[2] in model.read_text() for name in needed
    )


@pytest.mark.parametrize(
    ("second", "expected"),
    [
        (("b", "tensor<3xbf16>"), [2, 5, 22]),
        (("b", "tensor<f32>"), [2, 3, 20]),
        (("a", "tensor<2xi64>"), [1, 2, 16]),
        (("b", "tensor<-1xf32>"), [2, None, None]),
    ],
)
def test_parameter_sizes(pirls, second, expected):
    text = program(parameter(0, "a", "tensor<2xi64>"), parameter(1, *second))
    assert list(info(pirls, "-", input=text)["parameters"].values()) == expected


def test_names_stay_text(pirls):
    text = EXAMPLE.replace('name:"x"', 'name:"输入\u202e"').encode()
    assert "输入\\u202e" in pirls("info", "-", input=text)[1]
    assert info(pirls, "-", input=text)["inputs"][0]["name"] == "输入\u202e"


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [("broken.pir", 1, "broken.pir:2:"), ("-", 1, "empty"), ("absent.json", 2, "cannot read absent.json")],
)
def test_bad_input_prints_no_summary(pirls, path, status, cause):
    found, out, err = pirls("info", path)
    assert (found, out) == (status, "")
    assert cause in err


def test_a_release_that_fails_with_onednn_has_a_caveat(pirls):
    folder = str(ROOT / "tests/data/cases/onednn")
    assert "3.0, 3.1, 3.2, 3.3 (only with oneDNN off;" in pirls("info", folder)[1]
    assert json.loads(pirls("info", folder, "--output-format", "json")[1])["fails_with_onednn"] == ["3.3"]


def test_the_table_has_the_rules_on_sizes_with_their_ops(pirls):
    _, out, _ = pirls("info", ROOT / "tests/data/cases/multiples_of_40")
    assert re.search(
        r"(?m)^Size rules +H and W must each be a multiple of 40.*; set by `pd_op\.\w+` at %\d+$", out
    )
