import pytest

import pirls
from pirls.base.spans import Edit, Span, apply_edits
from pirls.documents.document import Document, Options
from pirls.documents.fixing import fixed
from pirls.ide.actions import actions_in
from pirls.ide.completion import completions_at
from pirls.ide.hover import hover_at

INPUTS = "%x = data(shape=[2, 4])\n%w = parameter(shape=[8, 4])\n"
LAYER = f"""\
// RUN: kept
{INPUTS}
// a layer
%y = matmul(%x, %w, transpose_y=true)  // the "product"
%a, %b = split(%y, [3, 5], axis=1)
(%r) = "pd_op.softmax" (%a) {{axis:0}} // typed later
%a_axis = cast(%b, dtype=int64)
fetch(%r)
%out = fetch(%a_axis, name="whole")
"""


def expanded(text):
    return fixed(text, Options(is_pir_file=True))


def errors(text):
    return [found for found in Document(text).diagnostics() if found.severity == "error"]


def test_a_whole_file_expands_with_its_names_and_comments():
    assert [found.rule for found in errors(LAYER)] == ["short-op"] * 8
    text, document, count, *_ = expanded(LAYER)
    assert (count, document.diagnostics()) == (8, [])
    assert text.startswith('// RUN: kept\n{\n    (%x) = "pd_op.data" () {dtype:float32,name:"x",')
    assert '\n\n    // a layer\n    (%y) = "pd_op.matmul" (%x, %w)' in text
    assert '-> tensor<2x8xf32>  // the "product"\n' in text
    assert '"pd_op.split" (%y, %a_sections, %a_axis_2)' in text
    assert "{axis:0,stop_gradient:[false]} : (tensor<2x3xf32>) -> tensor<2x3xf32> // typed later" in text
    assert '{col:0,name:"r",' in text and '{col:1,name:"whole",' in text


def test_a_short_op_is_what_insert_makes():
    start = expanded("%x = data(shape=[2, 4])").text
    program = pirls.loads(start)
    program.insert("scale", [program.inputs["x"], 2.5], {"bias": -1e-3, "bias_after_scale": False})
    short = start.replace("\n}", "\n%y = scale(%x, 2.5, bias=-1e-3, bias_after_scale=false)\n}")
    assert pirls.dumps(pirls.loads(expanded(short).text)) == pirls.dumps(program)


def test_a_loop_waits_for_the_types_of_its_inputs():
    text = """{
    %i = full(shape=[1], value=0, dtype=int64)
    %go = less_than(%i, 3)
    (%n) = "pd_op.while" (cond=%go, inputs=%i) {
    ^%turn {}
        %next = add(%turn, 1)
        %again = less_than(%next, 3)
        yield(%again, %next)
    }
    fetch(%n)
}"""
    after = expanded(text).text
    assert not errors(after)
    assert '        () = "cf.yield" (%again, %next) {} : (tensor<1xb>, tensor<1xi64>) ->\n' in after


def test_batch_norm_names_its_other_results():
    lines = "%x = data(shape=[1, 2, 3, 3])\n%p = parameter(shape=[2])\n"
    after = expanded(lines + "%y = batch_norm(%x, %p, %p, %p, %p, is_test=true)").text
    assert not errors(after)
    assert "(%y, %y_mean_out, " in after and "use_global_stats:true" in after


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("%y = matmull(%x, %w)", "did you mean `pd_op.matmul`?"),
        ("%y = matmul(%x, %w)", "the inner dims, 4 and 8, differ"),
        ("%y = matmul(%x, %w, transpose_y=1)", "must be true or false"),
        ("%y = transpose(%x, [1, 0])", "(perm) by name"),
        ("%y, %z = relu(%x)", "has 1 result, not 2"),
        ("%y = relu(%q)", "%q is not defined"),
        ("%y = relu(x)", "a value starts with `%`"),
        ("%y = relu(%x", "expected `,` or `)`"),
        ("%y = softmax(axis=1, %x)", "operands go before"),
        ("%y = softmax(%x, axis=1, axis=0)", "given twice"),
        ("%y = relu(" + "[" * 2000, "nested"),
        ("%y = parameter([2])", "parameter(shape=[4, 8])"),
    ],
    ids=lambda given: given[:30],
)
def test_what_cannot_be_expanded_stays_and_says_why(line, message):
    after = expanded(INPUTS + line).text
    [error] = errors(after)
    assert message in error.message
    assert after.split("\n")[error.span.line].strip() == line


def test_a_cut_in_a_dump_is_not_filled_with_defaults():
    text = expanded(INPUTS).text.replace("\n}", '\n    (%y) = "pd_op.softmax" (%x)')
    assert expanded(text).text == text


def test_such_a_line_in_a_log_starts_no_program():
    assert len(Document(f"compiling\n%0 = relu(%1)\ndone\n{expanded(INPUTS).text}").source.programs) == 1


def test_quick_fixes_in_any_order_give_what_fix_gives():
    text = f"{{\n{LAYER}}}"
    whole = {action.title: action for action in actions_in(Document(text), Span(2, 0, 2, 0))}
    assert apply_edits(text, whole["Expand all 8 short ops"].edits) == expanded(text).text
    stepped = text
    for line in reversed(range(text.count("\n"))):
        for action in actions_in(Document(stepped), Span(line, 0, line, 0)):
            if action.is_safe:
                assert action.cures.rule == "short-op"
                stepped = apply_edits(stepped, action.edits)
    assert stepped == expanded(text).text


def completed(before, after=""):
    text = INPUTS + before + after
    return text, completions_at(Document(text), 2, len(before))


def test_completion_expands_a_whole_short_op():
    text, found = completed("%y = reshape(%x, [-1])", " // flat")
    [item] = found.items
    assert apply_edits(text, [Edit(found.span, item.text)]).endswith("-> tensor<8xf32> // flat")


@pytest.mark.parametrize(
    ("before", "texts"),
    [("%y = matmul(%x, %", {"%x", "%w"}), ("%y = matmul(%x, %w, transpose_x=true, tr", {"transpose_y="})],
)
def test_completion_offers_the_arguments_of_a_short_op(before, texts):
    assert {item.text for item in completed(before, ")")[1].items} == texts


def test_typing_a_file_equals_reading_it():
    document, text = Document(""), ""
    for character in LAYER:
        line, column = text.count("\n"), len(text.rpartition("\n")[2])
        document.edit(Span(line, column, line, column), character)
        text += character
        assert document.diagnostics() == Document(text).diagnostics(), text
    for line, written in enumerate(LAYER.split("\n")):
        for column in range(len(written)):
            hover_at(document, line, column)
