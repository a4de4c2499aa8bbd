"""What PaddleOCR, PaddleX and PaddleDetection read in a model's YAML, and the model does not bear out."""

from collections.abc import Callable, Iterator

from pirls.analysis.sizes.given import broken_rules
from pirls.analysis.sizes.table import Sizes
from pirls.base.findings import Diagnostic
from pirls.base.suggestions import is_slip, suggest
from pirls.base.wording import counted, shortened
from pirls.dialects.roles import given_name, named_value, role_of
from pirls.ir.operations import Operation, Value, best_type
from pirls.ir.program import Program
from pirls.ir.types import DenseTensor, Dims
from pirls.lint.rules.files import INPUT_MISMATCH, LABELS_MISMATCH, MISSING_MODEL_NAME
from pirls.models.folder.nodes import Node

_OF_PADDLEX = ("PreProcess", "Preprocess", "PostProcess", "Hpi")
_KEEPING_SIZE = ("NormalizeImage", "ToCHWImage", "Permute", "KeepKeys")
_SUPPRESSIONS = ("pd_op.multiclass_nms3", "pd_op.matrix_nms")


def mismatches(root: Node, name: str, program: Program, sizes: Callable[[], Sizes]) -> list[Diagnostic]:
    """What is wrong in the YAML file of this name."""
    inputs = {
        given_name(op): op.results[0] for op in program.block.ops if role_of(op) == "input" and op.results
    }
    parts = (
        {*_label_mismatches(root, program)},
        {*_tensorrt_mismatches(root, inputs, sizes)},  # in a set, since an alias repeats them
        {*_size_mismatches(root, inputs, sizes)},
    )
    found = sorted(each for part in parts for each in part)
    if sum(map(bool, parts)) > 1:
        meant = root.at("Global", "model_name").text()
        other = f'"{shortened(meant)}" as it was exported' if meant else "another model"
        cause = f"; several parts of this file do not fit, so it may be for {other}, and not for this model"
        found[0] = found[0]._replace(message=found[0].message + cause)
    return [*_missing_name(root), *found] if name == "inference.yml" else found


def _missing_name(root: Node) -> Iterator[Diagnostic]:
    # A failed export leaves the file empty.
    is_for_paddlex = not root.value or any(root.at(key).value for key in _OF_PADDLEX)
    if is_for_paddlex and not root.at("Global", "model_name").text():
        message = "there is no `Global.model_name`, without which PaddleOCR 3 and PaddleX refuse the folder"
        holder, key = (root.at("Global"), "model_name") if "Global" in root.entries() else (root, "Global")
        if slips := [each for each in holder.entries() if each != key and is_slip(each, key)]:
            message += f"; is `{slips[0]}` meant to be `{key}`?"
        yield root.at("Global").breaks(MISSING_MODEL_NAME, message)


def _size_mismatches(
    root: Node, inputs: dict[str, Value], sizes: Callable[[], Sizes]
) -> Iterator[Diagnostic]:
    images = [value for value in inputs.values() if len(_dims(value)) == 4]
    step, size = _final_size(root)
    if size and len(images) == 1:
        channels, height, width = (-1, *size)[-3:]
        is_nhwc = _dims(images[0])[3] in (1, 3) and _dims(images[0])[1] not in (1, 3)
        shape = (-1, height, width, channels) if is_nhwc else (-1, channels, height, width)
        if cause := _refusal(images[0], shape, sizes):
            message = f"pre-processing gives a height of {height} and a width of {width}"
            yield step.breaks(
                INPUT_MISMATCH, f"{message}{f' in {channels} channels' * (channels > 0)}, but {cause}"
            )


def _dims(value: Value | None) -> Dims:
    type = best_type(value) if value else None
    return type.dims if isinstance(type, DenseTensor) else ()


def _label_mismatches(root: Node, program: Program) -> Iterator[Diagnostic]:
    outputs = (named_value(op) for op in program.block.ops if role_of(op) == "output")
    scores = [_dims(value) for value in outputs if value and _holds_floats(value)]
    after = root.at("PostProcess")
    if after.at("name").text() == "CTCLabelDecode":
        # The blank is a class, and so is a space unless the model was trained without.
        classes = [dims[-1] for dims in scores if len(dims) > 1]
        yield from _count_mismatch(after.at("character_dict"), "character", classes, (2, 1))
    for step in ("Topk", "MultiLabelThreshOutput"):
        classes = [dims[-1] for dims in scores if len(dims) == 2]
        yield from _count_mismatch(after.at(step, "label_list"), "label", classes, (0,))
    if root.at("label_list").value and (found := [*filter(None, map(_detected_classes, program.walk()))]):
        count, has_background = found[-1]
        yield from _count_mismatch(
            root.at("label_list"), "label", [count], (1, 0) if has_background else (0,)
        )


def _holds_floats(value: Value) -> bool:
    type = best_type(value)
    return isinstance(type, DenseTensor) and str(type.dtype).startswith(("f", "bf"))


def _detected_classes(op: Operation) -> tuple[int, bool] | None:
    """A detector's count of classes, and whether one is the background. A DETR flattens its scores."""
    if op.name in _SUPPRESSIONS and len(op.operands) > 1 and len(dims := _dims(op.operands[1])) == 3:
        background = op.plain("background_label")
        return dims[1], isinstance(background, int) and 0 <= background < dims[1]
    for name in ("pd_op.topk", "pd_op.flatten"):
        if op.name != name or not (op.operands and (value := op.operands[0]) and value.op):
            return None
        op = value.op
    dims = _dims(value)
    return (dims[2], False) if op.name == "pd_op.sigmoid" and len(dims) == 3 else None


def _count_mismatch(
    labels: Node, noun: str, classes: list[int], spares: tuple[int, ...]
) -> Iterator[Diagnostic]:
    """`classes` are those of each output that may be meant. `spares` are how many may have no label."""
    count = len(labels.items())
    if count and min(classes, default=0) > 0 and all(each - count not in spares for each in classes):
        needed = " or ".join(f"{classes[0] - spare:,}" for spare in spares if spare <= classes[0])
        has = f"'s {classes[0]:,} classes need {needed}" if any(spares) else f" has {classes[0]:,} classes"
        message = f"the list has {counted(count, noun)}, but the model{has}"
        yield labels.breaks(LABELS_MISMATCH, message)


def _tensorrt_mismatches(
    root: Node, inputs: dict[str, Value], sizes: Callable[[], Sizes]
) -> Iterator[Diagnostic]:
    backends = root.at("Hpi", "backend_configs")
    for table in backends.at("paddle_infer", "trt_dynamic_shapes"), backends.at("tensorrt", "dynamic_shapes"):
        for name, shapes in table.entries().items():
            if name not in inputs:
                names = shortened(", ".join(f'"{each}"' for each in inputs), 200) or "none"
                advice = suggest(name, inputs).advice(quote='"') or f"; it has {names}"
                yield shapes.breaks(INPUT_MISMATCH, f'the model has no input "{shortened(name)}"{advice}')
                continue
            for node in shapes.items():
                if (
                    node.items()
                    and (shape := node.integers())
                    and (cause := _refusal(inputs[name], shape, sizes))
                ):
                    yield node.breaks(INPUT_MISMATCH, f"TensorRT is given the shape {[*shape]}, but {cause}")


def _final_size(root: Node) -> tuple[Node, Dims]:
    """What fixes the image's size, and that as [channels,] height, width. Empty if it is open or unknown."""
    steps = [
        each for step in root.at("PreProcess", "transform_ops").items() for each in step.entries().items()
    ]
    steps += [(step.at("type").text(), step) for step in root.at("Preprocess").items()]
    node = Node()
    size: Dims = ()
    for kind, step in steps:
        if kind in ("ResizeImage", "CropImage") and not step.at("resize_short").text():
            size = _pair(node := step.at("size"))[::-1]  # the width comes first
        elif kind in ("Pad", "PaddingTableImage"):
            size = _pair(node := step.at("size"))
        elif kind == "Resize" and step.at("keep_ratio").text().lower() in ("false", "no", "off"):
            size = _pair(node := step.at("target_size"))
        elif kind in ("RecResizeImg", "ClsResizeImg"):
            size = given if len(given := (node := step.at("image_shape")).integers()) == 3 else ()
        elif kind == "PadStride" and (stride := step.at("stride").integers()):
            size = tuple(dim + -dim % max(stride[0], 1) for dim in size)
        elif kind not in _KEEPING_SIZE:
            size = ()
    return node, size if min(size, default=0) > 0 else ()


def _pair(node: Node) -> Dims:
    numbers = node.integers()
    return (numbers * 2)[:2] if len(numbers) <= 2 else ()


def _refusal(value: Value, shape: Dims, sizes: Callable[[], Sizes]) -> str | None:
    """Why an input does not take a shape, in which -1 stands for any size."""
    dims = _dims(value)
    if len(dims) != len(shape) or any(
        min(pair) >= 0 and pair[0] != pair[1] for pair in zip(dims, shape, strict=True)
    ):
        spelled = ", ".join(map(sizes().spelled, sizes().dims_of(value) or ()))
        return f'"{shortened(given_name(value.op))}" is [{spelled}]'
    return next(iter(broken_rules(sizes(), {value: shape})), None)
