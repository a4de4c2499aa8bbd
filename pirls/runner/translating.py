"""Brings a `.pdmodel` in through the user's Paddle 3, and mends what its translation leaves wrong."""

import os

from pirls.base.findings import Error
from pirls.dialects.registry import ELEMENT_TYPES
from pirls.dialects.roles import role_of
from pirls.documents.document import Document, Options
from pirls.documents.files import read_bytes, read_text
from pirls.ir.operations import Block, Operation, Region, Value
from pirls.ir.problems import Retype
from pirls.ir.types import DenseTensor, TensorArray
from pirls.models.model import Model
from pirls.models.opening import Opened
from pirls.runner.failure import Failure
from pirls.runner.processes import scratch_folder
from pirls.runner.runtime import started
from pirls.serial.impostors import LEGACY_PROGRAM, impostor
from pirls.transform.editor import Editor


def translated(path: str, options: Options, python: str | None, seconds: float) -> Opened | None:
    """The model as JSON. None if the file is no `.pdmodel`: reading it will tell what it is."""
    if impostor(read_bytes(path)) != LEGACY_PROGRAM:
        return None
    with scratch_folder() as folder, started("paddle", python, folder, seconds) as runtime:
        if runtime.target:
            raise Error(
                f"{runtime.title} cannot translate {path}; "
                "run `pip install 'paddlepaddle>=3'` in another Python, and name that with --python"
            )
        result = str(folder / "translated.json")
        try:
            runtime.do("translating.translate", model=os.path.abspath(path), result=result)
        except Failure as failure:
            raise Error(f"{runtime.title} cannot translate {path}: {failure.cause}") from None
        text = read_text(result)
    return Opened(Document(text, options), path, text)


def mend(model: Model) -> None:
    """Makes the model what Paddle 3 would have exported, as far as releases and targets need that."""
    problems = model.document().problems(model.program)
    editor = model.editor
    # Before Paddle 2.5 a scalar had the shape [1], and the translation keeps the declared types.
    editor.rewiring.stale.update(problem.op for problem in problems if isinstance(problem.fix, Retype))
    editor.correct_declarations()
    for op in [*model.program.walk()]:
        if op.name == "pd_op.assign" and not op.results[0].uses:
            editor.erase(op)
        elif op.name == "pd_op.assign_out_" and (old := op.operands[1]) and role_of(old.op) != "parameter":
            # Later ops already use the result, and the write would overwrite a loop's input.
            editor.rewiring.recast(op, "pd_op.assign", op.operands[:1])
        elif op.name == "pd_op.select_input" and len(op.operands) == 3:
            _select_by_branch(editor, op)
    for loop in [op for op in model.program.walk() if op.name == "pd_op.while"]:
        _start_with_final_ranks(editor, loop)


def _start_with_final_ranks(editor: Editor, loop: Operation) -> None:
    """A variable that the body defines starts as a marker of shape [1], but a loop must keep its rank."""
    [end] = loop.yields()
    carried = zip(loop.operands[1:], loop.blocks()[0].arguments, end.operands[1:], loop.results, strict=True)
    for index, (first, argument, last, result) in enumerate(carried, 1):
        if first and isinstance(first.type, TensorArray) and result.type and result.type is not first.type:
            for value in first, argument:  # a list was declared before its first element was known
                editor.rewiring.set_type(value, result.type)
        if not (
            first and last and isinstance(first.type, DenseTensor) and isinstance(last.type, DenseTensor)
        ):
            continue
        is_marker = first.op.name == "pd_op.assign_value" and first.type.dims == (1,)
        if (
            len(first.type.dims) != len(last.type.dims)
            and not argument.uses
            and (is_marker or not result.uses)
        ):
            shape = [abs(dim) for dim in last.type.dims]
            dtype = next(name for name, element in ELEMENT_TYPES.items() if element is last.type.dtype)
            zeros = editor.insert("full", [], {"shape": shape, "value": 0, "dtype": dtype}, before=loop)
            editor.set_operand(loop, index, zeros.results[0])
            for value in argument, result:
                editor.rewiring.set_type(value, last.type)


def _select_by_branch(editor: Editor, select: Operation) -> None:
    """A legacy branch is two `if`s and this op, which chooses between their results."""
    mask, if_false, if_true = select.operands
    [old] = select.results
    if not (select.block and isinstance(old.type, DenseTensor)):
        return
    branch = Operation("pd_op.if", select.attributes)
    branch.operands = editor.insert("cast", [mask], {"dtype": "bool"}, before=select).results
    branch.results = (Value(old.name, old.type, branch),)
    editor.rewiring.insert(branch, select.block, select)
    branch.regions = (Region([Block(branch)]), Region([Block(branch)]))
    for block, value in zip(branch.blocks(), (if_true, if_false), strict=True):
        end = Operation("cf.yield")
        end.operands = (value,)
        editor.rewiring.insert(end, block, None)
        editor.set_operand(end, 0, editor.insert("assign", [value], before=end).results[0])
    editor.replace_all_uses(old, branch.results[0])
    editor.erase(select)
