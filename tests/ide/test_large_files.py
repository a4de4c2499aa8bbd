"""What keeps answers short and cheap when a file has a great deal of something."""

from pirls.base.spans import Span
from pirls.documents.document import Document
from pirls.ide import problems
from pirls.ide.completion import completions_at
from pirls.ide.description import as_plain_text
from pirls.ide.hover import hover_at

DATA = '(%x) = "pd_op.data" () {dtype:float32,name:"x",place:Place(cpu),shape:[2]} : () -> tensor<2xf32>\n'


def relu(result, operand="x"):
    return f'(%{result}) = "pd_op.relu" (%{operand}) {{}} : (tensor<2xf32>) -> tensor<2xf32>\n'


def program(*lines):
    return Document("{\n" + DATA + "".join(lines) + "}")


def test_the_gravest_findings_are_shown_and_the_rest_counted(monkeypatch):
    output = '() = "builtin.shadow_output" (%x) {output_name:"o"} : (tensor<2xf32>) -> \n'
    document = program(*map(relu, range(20)), *(relu(f"u{n}", "gone") for n in range(6)), "oops\n", output)
    everything = document.diagnostics()
    assert problems.shown(document) == (everything, None)
    errors = [found for found in everything if found.severity == "error"]
    assert len(errors) == 4
    monkeypatch.setattr(problems, "MOST", 10)
    shown, note = problems.shown(document)
    assert shown == everything[:6] + errors
    assert note.message.startswith(f"{len(everything) - 10} more findings not shown")


def test_far_names_follow_edits():
    document = program(relu("far"), *map(relu, range(300)), relu("y", "fa"))

    def offered():
        column = document.source.lines[303].index("%fa") + 3
        return [item.label for item in completions_at(document, 303, column).items]

    assert offered() == ["%far"]
    document.edit(Span(2, 2, 2, 5), "faraway")
    document.edit(Span(3, 2, 3, 3), "fable")
    assert offered() == ["%fable", "%faraway"]


def test_a_value_with_many_uses():
    text = as_plain_text(hover_at(program(*map(relu, range(300))), 1, 2).description)
    assert "300 uses" in text
    assert "on line 3\n" in text
    assert text.rstrip().endswith("and more")
