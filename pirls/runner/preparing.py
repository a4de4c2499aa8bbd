"""Makes a trial ready to run, with made-up weights scaled so that a deep network neither forgets its input
nor overflows.
"""

from collections.abc import Sequence

from pirls.base.findings import Error
from pirls.dialects.effects import RESHAPING_OPS
from pirls.dialects.registry import dtype_name
from pirls.ir.editing import position_of
from pirls.ir.operations import Operation, Value
from pirls.ir.problems import Refusal
from pirls.ir.program import Program
from pirls.ir.types import DenseTensor
from pirls.runner.failure import Failure
from pirls.runner.feed import Wishes, choose_feed
from pirls.runner.made_up import SeededWeight
from pirls.runner.parts import working_ops
from pirls.runner.runtime import Runtime
from pirls.runner.subject import Say, Subject, supply_weights
from pirls.runner.trial import Trial
from pirls.transform.editor import Editor
from pirls.weights.parameters import parameter_name, saved_parameters

_PRODUCTS = (
    "conv2d conv2d_transpose conv3d conv3d_transpose depthwise_conv2d depthwise_conv2d_transpose matmul"
)
_PRODUCT_OPS = {f"pd_op.{name}" for name in _PRODUCTS.split()}
_PROPORTIONAL_OPS = (*RESHAPING_OPS, "pd_op.transpose", "pd_op.cast", "pd_op.dequantize_linear")
_AFFINE_OPS = ("pd_op.add", "pd_op.batch_norm", "pd_op.batch_norm_", "pd_op.multiply", "pd_op.scale")
# Near 1, these grow faster than their input, so a chain of them explodes on a slightly larger one.
_CURVED_OPS = ("pd_op.gelu", "pd_op.hardswish", "pd_op.mish", "pd_op.silu", "pd_op.swish")
_SIZE_BEFORE_CURVES = 6.0
_MOST_GAIN = 1e4  # a product that needs more has no signal to amplify


def trial_of(path: str, runtime: Runtime, wishes: Wishes, say: Say) -> Trial:
    subject = Subject(path, runtime.release)
    supply_weights([subject], wishes.seed, say)
    trial = Trial(
        subject, runtime, [choose_feed([subject], subject.inputs, runtime, wishes, say)], wishes.seed
    )
    calibrate([trial])
    return trial


def calibrate(trials: Sequence[Trial]) -> None:
    """No one gain suits every network, so one run measures each weight's. All the trials get the same."""
    readable = sorted(
        (each for each in trials if each.subject.model), key=lambda t: not t.runtime.is_plain_paddle
    )
    gains = next(filter(None, map(_gains, readable)), {})
    for subject in (trial.subject for trial in trials):
        subject.use_weights(
            {
                name: weight.scaled(gains[name])
                for name, weight in subject.weights.items()
                if name in gains and isinstance(weight, SeededWeight)
            }
        )


def _gains(trial: Trial) -> dict[str, float]:
    """In this run, each product is brought to its size before the next op takes it."""
    if not (products := _products(trial.program)):
        return {}
    last = max(map(position_of, products.values()))
    try:
        part = trial.parts.of([op for op in working_ops(trial.program.block) if position_of(op) <= last], {})
        editor, names = Editor(part), {}
        for name, product in _products(part).items():
            output = trial.parts.name_of(products[name].results[0], "gain")
            editor.insert("fetch", [_normalise(editor, product)], {"name": output})
            names[output] = name
        found = {names[each.name]: each.bounds[0] for each in trial.run_part(part) if each.bounds}
    except (Error, Failure, Refusal):  # the run itself will say what is wrong
        return {}
    # Rounded, so that runtimes seldom disagree on them.
    return {name: float(f"{gain:.3g}") for name, gain in found.items() if 0 < gain < _MOST_GAIN}


def _normalise(editor: Editor, product: Operation) -> Value:
    """Inserts ops that bring a product to its size, and returns the factor that they apply."""
    result, last = product.results[0], product
    users = {*result.uses}

    def then(name: str, *operands: Value | float, **attributes: object) -> Value:
        nonlocal last
        last = editor.insert(name, operands, attributes, after=last)
        return last.results[0]

    factor = _size_for(result) ** -2
    power = then("mean", then("multiply", result, result))
    gain = then("rsqrt", then("scale", power, factor, bias=_MOST_GAIN**-2 / 4))
    scaled = then("multiply", result, gain)
    editor.replace_all_uses(result, scaled, {*result.uses} - users)
    return gain


def _size_for(result: Value) -> float:
    """The root mean square that a product should have."""
    while len(result.uses) == 1 and result.uses[0].name in _AFFINE_OPS:
        result = result.uses[0].results[0]
    return _SIZE_BEFORE_CURVES if any(user.name in _CURVED_OPS for user in result.uses) else 1.0


def _products(program: Program) -> dict[str, Operation]:
    """By the name of each made-up weight, the first op outside a loop whose result grows with it."""
    seeded = {
        op: parameter_name(op)
        for op in saved_parameters(program)
        if isinstance(weight := program.weights.get(op), SeededWeight)
        and dtype_name(weight.type.dtype) in ("float32", "float64")
    }
    found: dict[str, Operation] = {}
    for op in program.block.ops:
        if op.name in _PRODUCT_OPS and op.results and isinstance(op.results[0].type, DenseTensor):
            names = [seeded[source] for each in op.operands if each and (source := _source(each)) in seeded]
            if names:
                found.setdefault(names[-1], op)
    return found


def _source(value: Value) -> Operation:
    op = value.op
    while op.name in _PROPORTIONAL_OPS and op.operands and op.operands[0]:
        op = op.operands[0].op
    return op
