from pirls.dialects import catalog
from pirls.dialects.explanations import op_explanation, plain_twin
from pirls.dialects.op_table import op_table
from pirls.dialects.releases import DATA, RELEASES
from pirls.ide.description import Code, as_plain_text, literal, without_markup
from pirls.ide.ops import describe_attribute_name, describe_op, interface_meaning

SIGNATURES = {
    catalog.lookup(name, release): release for release in RELEASES for name in catalog.op_names(release)
}


def test_every_trait_and_interface_is_explained():
    names = {name for signature in SIGNATURES for name in signature.traits + signature.interfaces}
    assert "InplaceTrait" in names
    assert [name for name in names if not interface_meaning(name)] == []


def test_every_op_and_attribute_can_be_described():
    for signature, release in SIGNATURES.items():
        table = op_table(release)
        heading = next(block.text for block in describe_op(signature.name, table) if isinstance(block, Code))
        for spec in signature.attributes:
            spelled = describe_attribute_name(signature.name, spec.name, table)[0].text
            assert spelled.startswith(f"{spec.name}: {spec.kind}")
            assert spelled in heading


def test_a_literal_stays_on_one_line():
    assert literal("a\n\n# b") == r"`a\n\n# b`"


def test_plain_text_indents_code():
    assert as_plain_text([Code("pir", "a\nb"), "Prose."]) == "    a\n    b\n\nProse."


def test_markup_goes_and_the_text_of_a_file_stays():
    for text in ("a", "**a**", "`a`", "a``b", " a "):
        assert without_markup([f"**Name**: {literal(text)}."]) == [f"Name: {text}."]


def test_every_sentence_is_of_an_op_and_its_twins_share_it():
    names = {plain_twin(signature.name) for signature in SIGNATURES}
    lines = (DATA / "explanations.txt").read_text().splitlines()
    assert {line.split()[0] for line in lines} - names == set()
    assert (
        op_explanation("pd_op.relu_")
        == op_explanation("onednn_op.relu")
        == op_explanation("pd_op.relu")
        != ""
    )
    assert op_explanation("custom_op.relu") == ""
