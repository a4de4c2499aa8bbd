"""Runs Paddle's passes on a program, and reads why their patterns did not match."""

import re
from collections.abc import Mapping, Sequence

from pirls.base.findings import Error
from pirls.base.suggestions import Suggestion, alike
from pirls.dialects.compat.failures import known_cause
from pirls.documents.conversion import failure, sole_program
from pirls.documents.document import Document
from pirls.ir.problems import Refusal
from pirls.runner.failure import Failure
from pirls.runner.parts import FILLER, with_weights
from pirls.runner.runtime import Runtime
from pirls.runner.subject import Subject
from pirls.runner.trial import write_for_runtime
from pirls.text.printer import print_program
from pirls.transform.building import ordered
from pirls.transform.editor import Editor
from pirls.weights.parameters import parameter_name, saved_parameters

Pass = tuple[str, Mapping[str, object]]  # with its options
# They need a place, which only the predictor can give them.
_OF_THE_PREDICTOR = {"constant_folding_pass", "auto_mixed_precision_pass"}
_SHAPE_PASS = "shape_optimization_pass"
_LOGGED = re.compile(r" rewrite_pattern\.cc:\d+\] (.*)")
_STEP = re.compile(r"match \((\S+)")
_USERS = re.compile(
    r"consumers of drr input\[(\d+)\] \{ (\d+) \} != consumers of pir input\[\d+\] \{ (\d+) \}"
)
_OTHER_OP = re.compile(r"drr_node\((\S+)\) != pir_node\((\S+?)\)")


def environment_for(passes: Sequence[Pass], why: bool) -> dict[str, str]:
    """Paddle reads these flags only as it starts."""
    flags = {"FLAGS_pir_apply_shape_optimization_pass": "1"} if _SHAPE_PASS in dict(passes) else {}
    return flags | ({"GLOG_vmodule": "rewrite_pattern=8"} if why else {})


def require_passes(runtime: Runtime, passes: Sequence[Pass]) -> None:
    names = [name for name, _ in passes]
    if runtime.target:
        raise Error(f"{runtime.title} has no PIR passes; name a Python with Paddle 3 with --python")
    for name in runtime.do("pass_manager.unknown", names=names):
        known = runtime.do("pass_manager.known")
        holding = sorted((each for each in known if name.lower() in each), key=len)
        if nearest := [*dict.fromkeys([*holding, *alike(name, known, 3, 0.6)])][:3]:
            raise Error(f"{runtime.title} has no pass `{name}`{Suggestion(tuple(nearest)).advice()}")
        raise Error(f"{runtime.title} has no pass `{name}`; these are its passes:", choices=known)
    hosted = next((name for name in names if name in _OF_THE_PREDICTOR), None)
    for name, options in passes if hosted else ():
        if name in _OF_THE_PREDICTOR and options:
            raise Error(f"`{name}` takes no options here: it runs in Paddle's predictor, which sets them")
        if options or name == _SHAPE_PASS:
            raise Error(
                f"`{hosted}` runs in Paddle's predictor, which cannot run `{name}`"
                f"{' with options' * bool(options)}; pipe one `pirls opt` into another, with - as its file"
            )


def after_passes(subject: Subject, runtime: Runtime, passes: Sequence[Pass]) -> str:
    """The program after the passes, as text. Raises `Failure`."""
    assert subject.model
    program, needs_predictor = subject.program, not _OF_THE_PREDICTOR.isdisjoint(dict(passes))
    try:
        model, weights = write_for_runtime(
            with_weights(program) if needs_predictor else program, subject, runtime
        )
    except Refusal as refusal:
        raise failure(subject.path, map(subject.model.document().place, refusal.problems)) from None
    parameters = [*map(parameter_name, saved_parameters(program))]
    files, printed = {"model": model, "weights": weights}, runtime.worker.folder / "printed.pir"
    try:
        if needs_predictor:
            result: str = runtime.do("pass_manager.predict", names=[name for name, _ in passes], **files)
        else:
            result = runtime.do(
                "pass_manager.apply", parameters=parameters, passes=passes, printed=str(printed), **files
            )
    except Failure:
        if printed.exists():  # the passes succeeded, and only saving failed
            return printed.read_text("utf-8")
        _require_loadable(subject, runtime, model)
        raise
    document = Document(result, subject.model.document().options._replace(paddle=None))
    if document.source.form == "text":
        return result
    program = sole_program(document, "Paddle's result")
    table = document.table(program)
    if FILLER not in parameters and (filler := Editor(program).named("parameter").get(FILLER)):
        Editor(program).erase(filler)
    for op in program.walk():  # the text would record any other order
        op.attributes = ordered(op.name, op.attributes, table)
    return print_program(program, table, exact=True)


def _require_loadable(subject: Subject, runtime: Runtime, model: str) -> None:
    """No pass is to blame for a program that Paddle rejects as it is."""
    assert subject.model
    try:
        runtime.do("pass_manager.verify", model=model)
    except Failure as refusal:
        errors = (each.message for each in subject.model.document().diagnostics() if each.severity == "error")
        cause = next(errors, None) or known_cause(refusal.text)
        raise Error(
            f"{runtime.title} cannot load {subject.path}, so no pass is at fault: "
            + (f"{cause} (Paddle says: {refusal.cause})" if cause else refusal.cause)
        ) from None


def misses(log: str) -> list[str]:
    """Each reason once, and first those that came after the most ops had matched."""
    reached: dict[str, int] = {}
    ops: list[str] = []
    for message in _LOGGED.findall(log):
        if message.startswith("PatternGraphMatch Start"):
            ops = []
        elif step := _STEP.match(message):
            ops.append(step[1])
        elif "fail" in message.lower():
            reason = re.sub(r"\s*@?0x[0-9a-f]+", "", message).strip()
            # A pattern that wants another op got no further than the op before.
            closeness = 2 * len(ops) + (not _OTHER_OP.search(reason))
            worded = f"at {ops[-1]}: {reason}" if ops and not reason.startswith(ops[-1]) else reason
            worded += _in_other_words(reason)
            reached[worded] = max(reached.get(worded, 0), closeness)
    return sorted(reached, key=lambda reason: -reached[reason])


def _in_other_words(reason: str) -> str:
    if users := _USERS.search(reason):
        return f" (Operand {int(users[1]) + 1} has {users[3]} users, and the pattern allows {users[2]}.)"
    if other := _OTHER_OP.search(reason):
        return f" (The pattern wants {other[1]} where the program has {other[2]}.)"
    return ""
