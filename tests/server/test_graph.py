import pytest

from tests.ide.marked import marked

pytestmark = [pytest.mark.asyncio(loop_scope="module"), pytest.mark.xdist_group("graph")]


async def test_each_node_near_the_cursor_has_its_place(editor):
    text, (line, column), names = marked("""
    {
        (%0) = "my.input" () {} : () -> tensor<2xf32>
               ^^^^^^^^^^
        (%1) = "my.unrelated" () {} : () -> tensor<2xf32>
        (%2) = "my.op" (%0) {$0} : (tensor<2xf32>) -> tensor<2xf32>
               ^^^^^^^
        () = "my.broken" (%2
             ^^^^^^^^^^^
    }""")
    params = {"textDocument": {"uri": editor.open(text)}, "position": {"line": line, "character": column}}
    graph = await editor.client.protocol.send_request_async("pirls/graph", params)
    places = {id: (*range.start, *range.end) for id, range in graph.nodes._asdict().items()}
    assert sorted(places.values()) == names
    assert all(f"[id={id}," in graph.dot for id in places)
