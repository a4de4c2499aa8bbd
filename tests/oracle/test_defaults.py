"""Every default that pirls writes is what Paddle's Python API builds."""

import json

from pirls.dialects import catalog
from pirls.dialects.defaults import default_of
from pirls.dialects.releases import release_named
from pirls.documents.document import Document


def test_defaults_are_those_of_the_python_api(paddle, release, tmp_path):
    known = release_named(release)
    signatures = {
        name.removeprefix("pd_op."): catalog.lookup(name, known)
        for name in catalog.op_names(known)
        if name.startswith("pd_op.") and not name.endswith("_") and catalog.lookup(name, known).attributes
    }
    paddle(release).run("api_defaults.py", tmp_path / "built.json", *signatures)
    built = json.loads((tmp_path / "built.json").read_text())
    wrong, compared = [], 0
    for name, required in built["required"].items():
        specs = (spec for spec in signatures[name].attributes if spec.name in required)
        wrong += [(name, spec.name, "required") for spec in specs if default_of(f"pd_op.{name}", spec)]
    for name, text in built["programs"].items():
        ops = Document(text).source.programs[0].block.ops
        for op in (op for op in ops if op.name.removesuffix("_") == f"pd_op.{name}"):
            for spec in signatures[name].attributes:
                if default := default_of(op.name, spec):
                    compared += 1
                    value = op.attributes[spec.name].plain()
                    if spec.name == "stop_axis":  # the API counts it from the front
                        value -= len(op.operands[0].type.dims)
                    if value != default.plain():
                        wrong.append((name, spec.name, value))
    assert wrong == []
    assert compared > 250
