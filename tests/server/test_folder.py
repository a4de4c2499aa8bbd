import asyncio

import pytest

from dev import ROOT

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def test_the_yaml_gets_its_own_diagnostics_and_is_followed_on_disk(editor, tmp_path):
    model, yaml = tmp_path / "inference.json", tmp_path / "inference.yml"

    async def published(count):
        while len(history := editor.history(yaml.as_uri())) < count:
            await asyncio.sleep(0.05)
        return [(each.code, each.range.start.line) for each in history[count - 1].diagnostics]

    model.write_text((ROOT / "examples/model.json").read_text())
    yaml.write_text("PostProcess: {}\nGlobal: {}")
    editor.open(model.read_text(), language="json", uri=model.as_uri())
    assert await asyncio.wait_for(published(1), 60) == [("missing-model-name", 1)]
    yaml.unlink()
    assert await asyncio.wait_for(published(2), 60) == []
