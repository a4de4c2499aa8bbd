import asyncio

import pytest

from pirls.lint.rules.sizes import NO_SIZE_WORKS, ONLY_TINY_SIZES
from tests.lint.written import text_of

pytestmark = pytest.mark.asyncio(loop_scope="module")
HEADER = "// pir version=4\n"


async def second_codes(editor, uri):
    for _ in range(3000):
        if len(editor.history(uri)) > 1:
            break
        await asyncio.sleep(0.02)
    return [each.code for each in editor.history(uri)[1].diagnostics]


async def test_a_finding_follows_the_first_diagnostics_and_then_stays_until_it_is_mended(editor):
    uri = editor.open(HEADER + text_of(ONLY_TINY_SIZES.failing))
    assert await editor.diagnostics(uri) == []
    assert await second_codes(editor, uri) == [ONLY_TINY_SIZES.name]
    editor.edit(uri, (1, 1), (1, 1), " // typed")
    assert [each.code for each in await editor.diagnostics(uri)] == [ONLY_TINY_SIZES.name]
    editor.edit(uri, (1, 0), (20, 0), text_of(ONLY_TINY_SIZES.passing))
    assert await editor.diagnostics(uri) == []


@pytest.mark.parametrize("rule", [NO_SIZE_WORKS, ONLY_TINY_SIZES], ids=lambda rule: rule.name)
async def test_export_is_told(editor, tmp_path, rule):
    argument = {
        "uri": editor.open(HEADER + text_of(rule.failing)),
        "replaces": (tmp_path / "a.json").as_uri(),
    }
    [message] = (await editor.execute("pirls.convertToJson", argument))["errors"]
    assert "needs the sizes N and " in message
