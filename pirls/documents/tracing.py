"""Tells which parameter of an edited text is which of the model that it came from."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Literal

from pirls.documents.document import Document, labels_of
from pirls.documents.weights_record import Label, Mark, Record, read_record, record_of
from pirls.ir.program import Program
from pirls.text.printer import printed_names
from pirls.weights.parameters import saved_parameters

Origin = int | Literal["new", "unclear"]  # an index into the old record


def record_in(document: Document) -> Record | None:
    return read_record(document.source.lines) if document.source.form == "text" else None


def origins_in(then: Record, document: Document, program: Program) -> list[Origin]:
    """Where each parameter is in the old record, in the order of their names."""
    labels = labels_of(document, program)
    is_in_order = labels == printed_names(program, document.table(program))
    types = [tuple(value.type for value in op.results) for op in saved_parameters(program)]
    return _trace(record_of(program, labels.__getitem__), then, types, is_numbered_in_order=is_in_order)


def relabelled(then: Record, document: Document, program: Program, label: Label) -> Record:
    """The record for a text whose values get other labels. It still describes the same weights file."""
    now, origins = record_of(program, label), origins_in(then, document, program)
    by_origin = dict(zip(origins, now.marks, strict=True))
    in_doubt = {mark.name for mark, origin in zip(now.marks, origins, strict=True) if isinstance(origin, str)}
    marks = [
        by_origin.get(index, Mark(0, 0, 0, 0, 0))._replace(name=0 if old.name in in_doubt else old.name)
        for index, old in enumerate(then.marks)
    ]
    return then._replace(marks=tuple(marks), ops=now.ops)


def _trace(
    now: Record, then: Record, types: Sequence[Hashable], *, is_numbered_in_order: bool
) -> list[Origin]:
    """Two signs that agree settle a parameter. One alone does only if nothing disputes it."""
    by_name, by_label, by_user, by_place = (_look_up(now, then, field) for field in Mark._fields[:4])
    by_use = [place or user for place, user in zip(by_place, by_user, strict=True)]
    parameters = range(len(now.marks))
    origins: dict[int, int] = {}

    def settle(candidates: list[set[int]]) -> None:
        taken = {*origins.values()}
        free = {each: candidates[each] - taken for each in parameters if each not in origins}
        claims = Counter(min(indexes) for indexes in free.values() if len(indexes) == 1)
        origins.update({each: min(one) for each, one in free.items() if len(one) == 1 == claims[min(one)]})

    settle([by_name[each] & by_use[each] for each in parameters])
    labels_hold = (
        (now.ops == then.ops or not is_numbered_in_order)
        and all(index in by_label[each] for each, index in origins.items())
        and all(by_label[each] for each in parameters if by_name[each])
    )
    if labels_hold:
        settle([by_label[each] & by_name[each] for each in parameters])
        unused = {index for index, mark in enumerate(then.marks) if not mark.turn}
        settle([by_label[each] & (by_use[each] if now.marks[each].turn else unused) for each in parameters])
        # Under a new label and a new name, a parameter in an old one's place is a new one.
        signs = [
            by_name[each] | by_label[each] | by_use[each] if by_label[each] else set() for each in parameters
        ]
    else:
        signs = [by_name[each] | by_place[each] | (by_label[each] & by_user[each]) for each in parameters]
    taken, sure = {*origins.values()}, {*origins}
    settle(signs)
    for each in [*_out_of_turn(origins, now, then, types)]:
        if each not in sure and not labels_hold:
            origins.pop(each, None)
    return [origins.get(each, "unclear" if signs[each] - taken else "new") for each in parameters]


def _out_of_turn(
    origins: dict[int, int], now: Record, then: Record, types: Sequence[Hashable]
) -> Iterator[int]:
    """Parameters that are used in another order than before, as after a swap of two names."""
    latest: dict[Hashable, tuple[int, int]] = {}  # for each type: an old turn, and whose it is
    turns = sorted((now.marks[each].turn, then.marks[index].turn, each) for each, index in origins.items())
    for turn, old_turn, each in turns:
        if turn and not old_turn:
            yield each
        elif turn:
            last_turn, other = latest[types[each]] = max(latest.get(types[each], (0, each)), (old_turn, each))
            yield from (each, other) if old_turn < last_turn else ()


def _look_up(now: Record, then: Record, field: str) -> list[set[int]]:
    """For each parameter, the old ones that share this part of its mark."""
    indexes: defaultdict[int, set[int]] = defaultdict(set)
    for index, mark in enumerate(then.marks):
        indexes[getattr(mark, field)].add(index)
    indexes.pop(0, None)
    return [indexes[getattr(mark, field)] for mark in now.marks]
