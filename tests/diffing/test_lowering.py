from pirls.diffing.comparison import compare
from pirls.diffing.report import tally
from pirls.documents.document import Document
from tests.lint.written import given, kernel, op, text_of

PLAIN = [given("%x:2xf32"), op("relu", "%1:2xf32", "%x:2xf32"), op("tanh", "%2:2xf32", "%1:2xf32")]
X, ONE, TWO = (f"%{name}:cpu_tensor<2xf32>" for name in "x12")
LOWERED = [given(X), kernel("relu", ONE, X), kernel("tanh", TWO, ONE)]


def compared(before, after):
    return compare(*(Document(text_of(*lines)).source.programs[0] for lines in (before, after)))


def test_an_op_is_paired_with_its_kernel():
    found = compared(PLAIN, LOWERED)
    assert not found.equal
    assert tally(found) == "2 ops paired with their kernels; 0 ops removed, 0 added, 0 changed"


def test_what_lowering_inserts_or_changes_is_listed():
    copy, wider = "%c:gpu_tensor<2xf32>", "%2:gpu_tensor<3xf32>"
    found = compared(PLAIN, [*LOWERED[:2], kernel("memcpy_h2d", copy, ONE), kernel("tanh", wider, copy)])
    assert [each.name for each in found.added] == ["memcpy_h2d(phi_kernel)"]
    assert [[each.kind for each in changed.differences] for changed in found.changed] == [["type"]]


def test_a_kernel_is_paired_with_its_in_place_form():
    found = compared(LOWERED, [LOWERED[0], kernel("relu_", ONE, X), LOWERED[2]])
    assert tally(found) == "0 ops removed, 0 added, 1 changed"


def test_places_count_between_lowered_programs():
    assert not compared(LOWERED, [line.replace("cpu_", "gpu_") for line in LOWERED]).equal
