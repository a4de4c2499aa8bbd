import asyncio
from pathlib import Path

import pytest
from pygls.uris import to_fs_path

from dev import ROOT

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def published(editor, yaml, count):
    """The rules and lines in the YAML's nth diagnostics."""

    # The server spells a drive's letter in lower case, as VS Code does.
    uri = Path(to_fs_path(yaml.as_uri())).as_uri()

    async def history():
        while len(found := editor.history(uri)) < count:
            await asyncio.sleep(0.05)
        return found

    found = await asyncio.wait_for(history(), 60)
    return [(each.code, each.range.start.line) for each in found[count - 1].diagnostics]


async def test_the_yaml_gets_its_own_diagnostics_and_is_followed_on_disk(editor, tmp_path):
    model, yaml = tmp_path / "inference.json", tmp_path / "inference.yml"
    model.write_text((ROOT / "examples/model.json").read_text())
    yaml.write_text("PostProcess: {}\nGlobal: {}")
    editor.open(model.read_text(), language="json", uri=model.as_uri())
    assert await published(editor, yaml, 1) == [("missing-model-name", 1)]
    yaml.unlink()
    assert await published(editor, yaml, 2) == []


async def test_the_yaml_keeps_its_diagnostics_while_either_form_of_the_model_is_open(editor, tmp_path):
    model, yaml = tmp_path / "inference.json", tmp_path / "inference.yml"
    model.write_text((ROOT / "examples/model.json").read_text())
    yaml.write_text("PostProcess: {}\nGlobal: {}")
    editor.open(model.read_text(), language="json", uri=model.as_uri())
    assert await published(editor, yaml, 1) == [("missing-model-name", 1)]
    address = model.with_suffix(".pir").as_uri().replace("file:", "pirls-text:")
    text = editor.open((ROOT / "examples/model.pir").read_text(), uri=address)
    await published(editor, yaml, 2)
    editor.close(text)
    assert await published(editor, yaml, 3) == [("missing-model-name", 1)]
