"""A real Paddle fails where `check` says that it will, with the quoted message, and nowhere else."""

import json
import re

import numpy as np
import pytest

import pirls
from pirls.dialects import catalog
from pirls.dialects.compat.changes import change_of
from pirls.dialects.registry import op_json_id
from pirls.dialects.releases import RELEASES, release_named
from tests.oracle.runtimes import run_models
from tests.targets.building import EMPTY

RULES = ("incompatible-op", "known-failure")
SHAPE = [1, 2, 4, 4]
SAMPLES = {
    "str": "",
    "bool": False,
    "dtype": "float32",
    "f32": 1.0,
    "f64": 1.0,
    "layout": "NCHW",
    "intarray": [2],
}


def tensor(shape=SHAPE):
    return {"#": "0.t_dtensor", "D": [{"#": "0.t_f32"}, shape, "NCHW", [], 0]}


def attribute(kind, value=None):
    if kind.endswith("[]"):
        return {
            "#": "0.a_array",
            "D": [attribute(kind[:-2], v) for v in ([None] if value is None else value)],
        }
    dialect = 1 if kind in ("dtype", "place", "intarray", "layout") else 0
    return {"#": f"{dialect}.a_{kind}", "D": SAMPLES.get(kind, 1) if value is None else value}


def op(id, operands, results, /, **attributes):
    return {
        "#": id,
        "A": [{"AT": held, "N": name} for name, held in attributes.items()],
        "I": [{"%": value} for value in operands],
        "O": [{"%": value, "TT": type} for value, type in results.items()],
        "OA": [],
    }


def model(release, *ops):
    """Value 1 is the input, and the last op's first result is fetched."""
    named = {"name": attribute("str", "x"), "shape": attribute("intarray", SHAPE)}
    data = op(
        "1.data", [], {1: tensor()}, **named, dtype=attribute("dtype"), place=attribute("place", [1, 0, ""])
    )
    last = ops[-1]["O"][0]
    fetch = op("1.fetch", [last["%"]], {99: last["TT"]}, name=attribute("str", "y"), col=attribute("i32", 0))
    block = {"#": "block_0", "args": [], "ops": [data, *ops, fetch]}
    return {
        "base_code": {"magic": "pir", "trainable": True, "version": release.version},
        "program": {"regions": [{"#": "region_0", "blocks": [block]}]},
    }


def applying(name, release, operands, shape=SHAPE, **values):
    signature = catalog.lookup(f"pd_op.{name}", release)
    attributes = {s.name: attribute(s.kind, values.get(s.name, s.default)) for s in signature.attributes}
    results = {2 + index: tensor(shape) for index in range(len(signature.results))}
    return model(release, op(op_json_id(signature.name), operands, results, **attributes))


def resizing(method, release, **values):
    values = {"scale": [], "out_d": -1, "out_h": 8, "out_w": 8, "interp_method": method, **values}
    return applying(f"{method}_interp", release, [1, 0, 0, 0], [1, 2, 8, 8], **values)


def relu_with(release, extra):
    return model(release, op("1.relu", [1], {2: tensor()}, extra=extra))


def known_failures(own):
    for kind in ("f32", "f64"):
        for special in ("NaN", "INF"):
            yield f"load:{kind}-{special}", relu_with(own, {"#": f"0.a_{kind}", "VD": special})
    for dtype in ("float8_e5m2", "float8_e4m3fn"):
        yield f"load:{dtype}", relu_with(own, attribute("dtype", dtype))
    yield "load:layout", relu_with(own, attribute("layout"))
    yield "executor:unknown-attribute", relu_with(own, attribute("i64"))
    for name in ("onednn_op.sigmoid", "dist_op.reshard", "cinn_op.own", "py_op.own", "custom_engine.own"):
        attributes = catalog.lookup(name, own).attributes if catalog.lookup(name, own) else ()
        held = {spec.name: attribute(spec.kind, spec.default) for spec in attributes}
        yield f"load:{name}", model(own, op(name, [1], {2: tensor()}, **held))
    yield "executor:custom", model(own, op("3.own", [1], {2: tensor()}))
    if own.name != "3.0":
        for method in ("nearest", "bilinear", "bicubic"):
            yield f"onednn:{method}", resizing(method, own)
        yield "onednn:older", resizing("nearest", RELEASES[0])


def other_releases(target):
    """The changed ops that Paddle verifies, and a gradient op for each way in which those fail."""
    for source in RELEASES:
        for name in catalog.op_names(source):
            change = change_of(name, source, target)
            if change and name.startswith("pd_op.") and "_grad" not in name and catalog.lookup(name, target):
                operands = [0 if port.optional else 1 for port in change.before.operands]
                if not any(port.kind.endswith("[]") and not port.optional for port in change.before.operands):
                    yield f"verify:{source.name}-{name}", applying(name[len("pd_op.") :], source, operands)
    for source in (RELEASES[0], RELEASES[-1]):
        yield f"executor:{source.name}-leaky", applying("leaky_relu_grad", source, [1, 1])
        yield f"executor:{source.name}-expand", applying("expand_as_grad", source, [1, 1], target_shape=SHAPE)
        yield f"executor:{source.name}-repeat", applying("repeat_interleave_grad", source, [1, 1])
        yield f"executor:{source.name}-no-scale", resizing("bicubic", source)
        for label, scale in (("scale", [1.0, 1.0]), ("no-scale", [])):
            values = {"scale": scale, "out_d": -1, "out_h": 4, "out_w": 4, "interp_method": "bicubic"}
            gradient = applying("bicubic_interp_grad", source, [1, 0, 0, 0, 1], **values)
            yield f"executor:{source.name}-grad-{label}", gradient
    yield "executor:newer-op", applying("median", RELEASES[-1], [1], [1, 2, 4], axes=[3], mode="avg")


@pytest.mark.parametrize("cases", [known_failures, other_releases])
def test_paddle_fails_as_predicted(cases, paddle, release, tmp_path, monkeypatch):
    # The synthetic ops have made-up shapes, and an op with an error of its own is not judged.
    monkeypatch.setattr("pirls.lint.checker.fact_problems", lambda facts, table: ())
    attempts, predicted = [], {}
    for label, content in cases(release_named(release)):
        engine, name = label.split(":")
        path = tmp_path / f"{name}.json"
        path.write_text(json.dumps(content))
        attempts.append(f"{engine}:{path}")
        findings = [found for found in pirls.check(path, paddle=release) if found.rule in RULES]
        messages = [
            found.message for found in findings if engine == "onednn" or "oneDNN on" not in found.message
        ]
        predicted[label] = re.search(r'with "(.*)";', messages[0])[1] if messages else "ok"
    outcomes = json.loads(paddle(release).run("attempt_models.py", *attempts).splitlines()[-1])
    wrong = {
        label: (expected, outcome[-400:])
        for (label, expected), outcome in zip(predicted.items(), outcomes, strict=True)
        if (outcome != "ok" if expected == "ok" else expected not in outcome)
    }
    assert not wrong, json.dumps(wrong, indent=1)
    assert {expected == "ok" for expected in predicted.values()} == {True, False}


def quantizing_weights(names):
    """With the statistics that `paddle.quantization` exports."""
    program = pirls.loads(EMPTY)

    def stored(*shape):
        return program.add_parameter(f"w{len(program.parameters)}", np.ones(shape, "float32"))

    [x] = program.insert("data", [], {"name": "x", "shape": [2, 2], "dtype": "float32"}).results
    weights, types = stored(2, 2), [("float32", [2, 2]), *[("float32", [])] * 3]
    settings = {"quant_axis": -1, "is_test": True, "only_observer": False}
    for name in names:
        operands = [weights, *(stored() for _ in range(4))]
        weights = program.insert(f"{name}_linear", operands, settings, types=types).results[0]
    program.insert("fetch", program.insert("matmul", [x, weights]).results, {"name": "y"})
    return program


def test_the_predictor_fails_on_quantized_weights_as_predicted(tmp_path):
    chains = [["dequantize"], ["quantize"], ["quantize", "dequantize"]]
    paths = [tmp_path / f"{'-'.join(names)}.json" for names in chains]
    for names, path in zip(chains, paths, strict=True):
        pirls.save(quantizing_weights(names), path)
    outcomes = run_models("paddle", [(path, {"x": np.ones((2, 2), "float32")}) for path in paths])
    assert ["Tensor holds no memory" in outcome for outcome in outcomes] == [True, True, False]
    for path, outcome in zip(paths, outcomes, strict=True):
        rules = {found.rule for found in pirls.check(path, target="onednn")}
        assert ("known-failure" in rules) == ("unsupported-op" in rules) == isinstance(outcome, str)
