"""The server as an editor meets it, over stdio."""

import random
import re
from pathlib import Path

import pytest
from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.xdist_group("server")]

PAIRS = Path(__file__).parents[1] / "data" / "pairs" / "3.3.1"
LENET = (PAIRS / "lenet.json").read_text(encoding="utf-8")
GOOD = """{
    (%0) = "pd_op.data" () {dtype:float32,name:"猫😀\u2028\x85\f",\
place:Place(cpu),shape:[2]} : () -> tensor<2xf32>
    (%1) = "pd_op.relu" (%0) {struct_name:"😀😀"} : (tensor<2xf32>) -> tensor<2xf32>
}
"""
HEADER = "// pir version=4 trainable=true\n"
MISMATCHED = GOOD.replace("(tensor<2xf32>)", "(tensor<7xi64>)")
UNDEFINED = GOOD.replace('relu" (%0)', 'relu" (%9)')


def position(text, offset):
    lines = re.split(r"\r\n|\n", text[:offset])
    return len(lines) - 1, len(lines[-1].encode("utf-16-le")) // 2


def where(text, piece):
    start = text.index(piece)
    return position(text, start), position(text, start + len(piece))


def ends(range):
    return (range.start.line, range.start.character), (range.end.line, range.end.character)


async def faults(editor, uri):
    """Without the hints about what these small programs leave unused."""
    return [found for found in await editor.diagnostics(uri) if not re.match("dead-|unused-", found.code)]


async def rules(editor, uri):
    return [diagnostic.code for diagnostic in await faults(editor, uri)]


@pytest.mark.parametrize(
    "text",
    [MISMATCHED, MISMATCHED.replace("\n", "\r\n"), "\ufeff" + MISMATCHED, "\ufeff" + MISMATCHED[2:-2]],
    ids=["lf", "crlf", "bom", "bom-before-an-op"],
)
async def test_positions_are_utf16_however_the_file_is_saved(editor, text):
    uri = editor.open(text)
    [diagnostic] = await faults(editor, uri)
    assert (diagnostic.code, diagnostic.source) == ("operand-type-mismatch", "pirls")
    assert ends(diagnostic.range) == where(text, "tensor<7xi64>")

    hover = await editor.hover(uri, where(text, "tensor<2xf32>")[0])
    assert ends(hover.range) == where(text, "tensor<2xf32>")
    assert hover.contents.kind == "markdown"
    assert "Rank 1, 2 elements, 8 bytes." in hover.contents.value

    editor.edit(uri, *where(text, "7xi64"), "2xf32")
    assert await rules(editor, uri) == []


async def test_positions_past_the_end(editor):
    uri = editor.open(GOOD[:-3])
    editor.edit(uri, (2, 999), (2, 999), '\n() = "cf.yield" (%5) {} : (tensor<f32>) -> ')
    editor.edit(uri, (99, 0), (99, 0), "\n}")
    [diagnostic] = await faults(editor, uri)
    assert (diagnostic.code, diagnostic.range.start.line) == ("undefined-value", 3)
    assert await editor.hover(uri, (99, 99)) is None


async def test_the_changes_of_one_message_apply_in_order(editor):
    uri = editor.open("")
    start, end = (lsp.Position(*point) for point in where(GOOD, '"pd_op.relu" (%0)'))
    editor.change(
        uri,
        lsp.TextDocumentContentChangeWholeDocument(GOOD),
        lsp.TextDocumentContentChangePartial(lsp.Range(start, end), '"pd_op.relu" (%9)'),
    )
    assert await rules(editor, uri) == ["undefined-value"]


@pytest.mark.parametrize("seed", range(5))
async def test_a_burst_of_edits_ends_as_a_fresh_open_would(editor, seed):
    choose = random.Random(seed)
    text = HEADER + GOOD
    uri = editor.open(text)
    for step in range(40):
        start = choose.randrange(len(HEADER), len(text) + 1)
        end = min(start + choose.choice([0, 0, 1, 5]), len(text))
        typed = choose.choice(["", "😀", "\n", "\u2028", '"', "%1", " ", "}"])
        editor.edit(uri, position(text, start), position(text, end), typed)
        text = text[:start] + typed + text[end:]
        if step % 10 == 9:
            assert await editor.diagnostics(uri) == await editor.diagnostics(editor.open(text))
    versions = [params.version for params in editor.history(uri)]
    assert versions == sorted(set(versions))


async def test_closing_clears_diagnostics(editor):
    uri = editor.open(UNDEFINED)
    assert await rules(editor, uri) == ["undefined-value"]
    editor.edit(uri, (0, 0), (0, 0), "\n")
    editor.close(uri)
    assert await rules(editor, uri) == []
    assert await editor.hover(uri, (1, 12)) is None
    assert not editor.history(uri)[-1].diagnostics


async def test_a_large_file_does_not_hold_up_another(editor):
    small = editor.open(GOOD)
    await editor.diagnostics(small)
    lines = (f'(%{n}) = "custom_op.a" () {{}} : () -> tensor<{n}xf32>' for n in range(30_000))
    large = editor.open("\n".join(["{", *lines, "}"]))
    assert await editor.hover(small, where(GOOD, "relu")[0])
    assert editor.history(large) == []
    assert await rules(editor, large) == []


@pytest.mark.parametrize("mark", ["", "\ufeff"])
async def test_pir_json(editor, mark):
    text = mark + LENET.replace("linear_2.b_0", "😀").replace('"I":[{"%":32}]', '"I":[{"%":777}]')
    uri = editor.open(text, language="json")
    [diagnostic] = await faults(editor, uri)
    (_, start), (_, end) = where(text, '{"%":777}')
    assert diagnostic.code == "undefined-value"
    assert start <= diagnostic.range.start.character < diagnostic.range.end.character <= end
    hover = await editor.hover(uri, where(text, "1.a_intarray")[0])
    assert ends(hover.range) == where(text, '"1.a_intarray"')
    editor.edit(uri, *where(text, "777"), "32")
    assert await rules(editor, uri) == []


@pytest.mark.parametrize("text", ['{"TT": {"#": "0.t_f32"}}', '{"TT": ', "[1, 2", "{}", ""])
async def test_other_json_gets_nothing(editor, text):
    uri = editor.open(text, language="json")
    assert await editor.hover(uri, (0, 2)) is None
    with pytest.raises(JsonRpcException, match="not a PIR program"):
        await editor.execute("pirls.convertToText", {"uri": uri})
    editor.close(uri)
    await editor.hover(uri, (0, 0))
    assert editor.history(uri) == []


async def test_json_becomes_pir_and_stops_being_it(editor):
    text = LENET.replace('"I":[{"%":32}]', '"I":[{"%":777}]')
    uri = editor.open("{}", language="json")
    editor.edit(uri, (0, 0), (0, 2), text)
    assert await rules(editor, uri) == ["undefined-value"]
    editor.edit(uri, (0, 0), (1, 0), '{"name": "a package"')
    assert await rules(editor, uri) == []
    assert await editor.hover(uri, (0, 3)) is None


async def test_the_form_follows_the_content(editor):
    uri = editor.open(UNDEFINED)
    assert await rules(editor, uri) == ["undefined-value"]
    editor.edit(uri, (0, 0), (99, 0), LENET)
    assert await rules(editor, uri) == []
    editor.edit(uri, (0, 0), (99, 0), MISMATCHED)
    assert await rules(editor, uri) == ["operand-type-mismatch"]


async def test_conversion_round_trips_the_unsaved_buffer(editor):
    as_text = await editor.execute("pirls.convertToText", {"uri": editor.open(LENET, language="json")})
    assert as_text["warnings"] == []
    uri = editor.open(as_text["text"])
    editor.edit(uri, *where(as_text["text"], "fetch_name_0"), "输出😀")
    as_json = await editor.execute("pirls.convertToJson", {"uri": uri, "paddle": "3.3"})
    assert as_json == {"text": LENET.replace("fetch_name_0", "输出😀"), "warnings": []}


async def test_conversion_says_what_it_assumed(editor):
    result = await editor.execute("pirls.convertToJson", {"uri": editor.open(GOOD, "my%20model.pir")})
    assert any(warning.startswith("my model.pir:") and "3.3" in warning for warning in result["warnings"])


async def test_the_target_settles_a_release_that_the_text_leaves_open(editor):
    result = await editor.execute("pirls.convertToJson", {"uri": editor.open(GOOD), "paddle": "3.0"})
    assert '"version":1' in result["text"]


async def test_converting_for_another_release_leaves_the_open_model_as_it_is(editor):
    uri = editor.open(LENET, "lenet.json", "json")
    old = await editor.execute("pirls.convertToJson", {"uri": uri, "paddle": "3.0"})
    assert '"version":1' in old["text"]
    assert (await editor.execute("pirls.convertToJson", {"uri": uri}))["text"] == LENET


async def test_a_failed_conversion_locates_its_errors(editor):
    with pytest.raises(JsonRpcException, match=r"model\.pir:3:26: error") as failure:
        await editor.execute("pirls.convertToJson", {"uri": editor.open(UNDEFINED)})
    assert failure.value.code == lsp.LSPErrorCodes.RequestFailed
    assert [finding["rule"] for finding in failure.value.data["findings"]] == ["undefined-value"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "takes one argument"),
        (["file:///a.pir"], "takes one argument"),
        ([{"uri": 1}], "takes one argument"),
        ([{"uri": "file:///a.pir", "padle": "3.3"}], "takes one argument"),
        ([{"uri": "file:///a.pir", "paddle": 3.3}], '`paddle` must be one of the strings "3.0"'),
        ([{"uri": "file:///a.pir", "paddle": "2.6"}], "not '2.6'"),
        ([{"uri": "file:///a.pir"}], "file:///a.pir is not open"),
    ],
)
async def test_bad_arguments(editor, arguments, message):
    with pytest.raises(JsonRpcException, match=message) as failure:
        await editor.execute("pirls.convertToJson", *arguments)
    assert failure.value.code == lsp.ErrorCodes.InvalidParams
