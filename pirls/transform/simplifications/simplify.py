"""Every simplification, in the order in which each helps the next."""

from pirls.transform.editor import Editor
from pirls.transform.edits.twin_outputs import separate_twin_outputs
from pirls.transform.prune import prune
from pirls.transform.simplifications.computed_shapes import fold_computed_shapes
from pirls.transform.simplifications.equal_constants import merge_equal_constants
from pirls.transform.simplifications.no_ops import remove_no_ops, replace_scaling_dropouts
from pirls.transform.simplifications.parameter_reshapes import apply_parameter_reshapes
from pirls.transform.simplifications.sharpening import sharpen


def simplify(editor: Editor) -> None:
    """Changes no output, for inputs of the declared shapes."""
    prune(editor)  # a dead user would stand in the way
    fold_computed_shapes(editor)
    replace_scaling_dropouts(editor)
    remove_no_ops(editor)
    apply_parameter_reshapes(editor)
    merge_equal_constants(editor)
    separate_twin_outputs(editor)  # simplifying can make two alike
    prune(editor)
    sharpen(editor)
