"""Ops on boxes, as arithmetic."""

from pirls.formats.tensors import END, dims_of, dtype_of
from pirls.ir.operations import Operation, Value
from pirls.targets.rewrites.arranging import counted, size_of
from pirls.targets.rewriting import Rewriter, rewrites


@rewrites("yolo_box")
def yolo_box(new: Rewriter, op: Operation) -> list[Value] | None:
    """Its tensors have the axes image, anchor, row, column and number. Pairs of numbers are x and y."""
    (x, image_size), given = op.operands, op.plain_attributes()
    if dtype_of(x) != "float32" or len(dims_of(x)) != 4:
        return None
    count, classes = len(given["anchors"]) // 2, given["class_num"]
    rows, columns = (size_of(new, x, axis) for axis in (2, 3))

    def floats(value: Value | None, shape: list[int]) -> Value:
        return new("reshape", new.cast(value, "float32"), shape)

    def by_anchor(start: int, end: int, numbers: int) -> Value:
        cells = new("reshape", new.slice(x, 1, start, end), [-1, count, numbers, rows, columns])
        return new("transpose", cells, perm=[0, 1, 3, 4, 2])

    cells = by_anchor(count * given["iou_aware"], END, 5 + classes)
    place, size, presence, scores = (
        new.slice(cells, 4, start, end) for start, end in ((0, 2), (2, 4), (4, 5), (5, END))
    )
    confidence = new("sigmoid", presence)
    if given["iou_aware"]:
        overlap, share = new("sigmoid", by_anchor(0, count, 1)), given["iou_aware_factor"]
        confidence = new("multiply", new("pow", confidence, y=1 - share), new("pow", overlap, y=share))
    across = new("multiply", floats(counted(new, columns), [-1, 1]), [1.0, 0.0])
    corners = new("add", across, new("multiply", floats(counted(new, rows), [-1, 1, 1]), [0.0, 1.0]))
    image = floats(new("gather", image_size, [1, 0], 1), [-1, 1, 1, 1, 2])
    cell = new("divide", image, floats(new("stack", [columns, rows], axis=0), [2]))
    stretch = given["scale_x_y"]
    offset = new("scale", new("sigmoid", place), stretch, bias=(1 - stretch) / 2)
    centre = new("multiply", new("add", offset, corners), cell)
    halves = [anchor / (2 * given["downsample_ratio"]) for anchor in given["anchors"]]
    anchors = new("assign_value", shape=[count, 1, 1, 2], values=halves, dtype="float32")
    half = new("multiply", new("multiply", new("exp", size), anchors), cell)
    first, last = new("subtract", centre, half), new("add", centre, half)
    if given["clip_bbox"]:
        first, last = new("relu", first), new("minimum", last, new.plus(image, -1))
    is_kept = new("greater_equal", confidence, given["conf_thresh"])
    boxes = new("concat", [first, last], 4)
    boxes = new("where", new("tile", is_kept, [1, 1, 1, 1, 4]), boxes, new.filled(boxes, 0.0))
    scores = new(
        "multiply", new("sigmoid", scores), new("multiply", confidence, new.cast(is_kept, "float32"))
    )
    return [new("flatten", each, start_axis=1, stop_axis=3) for each in (boxes, scores)]
