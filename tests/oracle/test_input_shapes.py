"""The shapes that follow from an input's are those of a real run."""

import numpy as np
import pytest

from pirls.analysis.dynamism import cause_of_dynamism, is_dynamic
from pirls.analysis.values import Values
from pirls.ir.types import DenseTensor
from pirls.models.contents import Format
from pirls.models.opening import open_file
from pirls.models.saving import save
from pirls.transform.edits.input_shapes import set_input_shapes
from pirls.transform.edits.twin_outputs import separate_twin_outputs
from tests.oracle.runtimes import run_models

SIZES = [(2, 3, 12, 20), (1, 3, 18, 14)]


class Probed:
    """A model with static inputs, that also fetches each tensor in use outside its regions."""

    def __init__(self, source, feed, path):
        model = open_file(str(source)).model()
        self.path, self.feed = path, feed
        self.notes = set_input_shapes(model.editor, {name: array.shape for name, array in feed.items()})
        used = [v for op in model.program.walk() for v in op.results if v.uses]
        tensors = [v for v in used if isinstance(v.type, DenseTensor) and v.op.name != "pd_op.fetch"]
        self.causes = {cause_of_dynamism(v, Values()).op.name for v in tensors if is_dynamic(v.type)}
        self.probes = {}
        for value in tensors:
            # A placeholder has no data until a loop or an in-place op fills it.
            is_placeholder = any(user.name in ("pd_op.while", "pd_op.assign_value_") for user in value.uses)
            is_placeholder &= value.op.name == "pd_op.full"
            is_given = value.op.name in ("builtin.parameter", "pd_op.data")
            if value.block is model.program.block and not is_given and not is_placeholder:
                name = f"probe_{len(self.probes)}"
                self.probes[name] = value
                copy = model.editor.insert("shape64", [value], after=value.op).results[0]
                model.editor.insert("fetch", [copy], {"name": name})
        separate_twin_outputs(model.editor)
        save(model, str(path), Format())

    def mistakes(self, outputs):
        assert not isinstance(outputs, str), outputs
        return [
            f"{value.op.name} gives {real}, not {value.type.dims}"
            for name, value in self.probes.items()
            for real in [tuple(outputs[name].tolist())]
            if len(real) != len(value.type.dims)
            or any(dim not in (-1, size) for dim, size in zip(value.type.dims, real, strict=True))
        ]


@pytest.fixture(scope="module")
def runs(paddle, release, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dynamic")
    paddle(release).run("export_dynamic_models.py", folder)
    random = np.random.default_rng(0)
    models = {
        (source.stem, index): Probed(
            source, {"x": random.random(size, "float32")}, folder / f"{source.stem}_{index}.json"
        )
        for source in sorted(folder.glob("*.json"))
        for index, size in enumerate(SIZES)
    }
    outputs = run_models(release, [(model.path, model.feed) for model in models.values()])
    return dict(zip(models, zip(models.values(), outputs, strict=True), strict=True))


@pytest.mark.parametrize("name", ["Pyramid", "Windows", "Text", "Loop", "Selection"])
def test_every_shape_that_does_not_depend_on_data_is_that_of_a_run(runs, name):
    for index in range(len(SIZES)):
        model, outputs = runs[name, index]
        assert model.causes == ({"pd_op.nonzero"} if name == "Selection" else set())
        assert model.probes
        assert not model.mistakes(outputs)


def test_an_output_that_depends_on_data_is_reported(runs):
    (note,) = runs["Selection", 0][0].notes
    assert "stays dynamic (-1x4) because of `pd_op.nonzero`" in note
