"""The order in which a file's jobs run. Each long job here goes on until something else has happened."""

from itertools import count
from threading import Event, current_thread

import pytest

from pirls.base.pacing import paced, stopping_at
from pirls.documents.document import Document
from pirls.ide.hover import hover_at
from pirls.ide.outline import folds, outline
from pirls.ide.tokens import tokens_in
from pirls.server.worker import Outdated, Rank, Worker
from pirls.text.edits.formatting import format_edits

PATIENCE = 60
LONG_RANKS = [Rank.CHECK, Rank.PART, Rank.WHOLE]


@pytest.fixture
def worker():
    worker = Worker()
    yield worker
    worker.edit(list)


def start_endless(worker, rank, log, until=lambda: False):
    started = Event()

    def work():
        try:
            for _ in paced(count()):
                started.set()
                if until():
                    return "whole"
        finally:
            log.append("left")

    future = worker.submit(work, rank)
    assert started.wait(PATIENCE)
    return future


def test_an_idle_worker_keeps_no_thread(worker):
    for _ in range(200):
        thread = worker.submit(current_thread, Rank.QUICK).result(PATIENCE)
    thread.join(PATIENCE)
    assert not thread.is_alive()
    assert worker.submit(lambda: "awake", Rank.WHOLE).result(PATIENCE) == "awake"


@pytest.mark.parametrize("rank", LONG_RANKS)
def test_a_quick_question_is_answered_inside_a_long_job(worker, rank):
    log = []
    long = start_endless(worker, rank, log, until=lambda: log)
    worker.submit(lambda: log.append("hover"), Rank.QUICK)
    assert long.result(PATIENCE) == "whole"
    assert log == ["hover", "left"]


def test_an_edit_ends_every_long_job_before_it_runs(worker):
    log = []
    running = [start_endless(worker, rank, log) for rank in (Rank.WHOLE, Rank.PART)]
    waiting = worker.submit(lambda: log.append("outline"), Rank.WHOLE)
    worker.edit(lambda: log.append("edit"))
    worker.submit(lambda: log.append("check"), Rank.CHECK).result(PATIENCE)
    for future in (*running, waiting):
        assert isinstance(future.exception(PATIENCE), Outdated)
    assert log == ["left", "left", "edit", "check"]


def test_a_cancelled_job_ends(worker):
    log = []
    assert start_endless(worker, Rank.WHOLE, log).cancel()
    worker.submit(lambda: log.append("next"), Rank.WHOLE).result(PATIENCE)
    assert log == ["left", "next"]


def test_quick_questions_keep_their_place_among_edits_and_the_check_precedes_the_rest(worker):
    log, gate = [], Event()
    worker.submit(gate.wait, Rank.QUICK)
    worker.submit(lambda: log.append("before"), Rank.QUICK)
    worker.edit(lambda: log.append("edit"))
    last = worker.submit(lambda: log.append("tokens"), Rank.WHOLE)
    worker.submit(lambda: log.append("check"), Rank.CHECK)
    worker.submit(lambda: log.append("after"), Rank.QUICK)
    gate.set()
    last.result(PATIENCE)
    assert log == ["before", "edit", "after", "check", "tokens"]


def test_a_fault_inside_a_long_job_leaves_it_running(worker):
    log = []
    long = start_endless(worker, Rank.WHOLE, log, until=lambda: log)
    assert isinstance(worker.submit(lambda: 1 / 0, Rank.QUICK).exception(PATIENCE), ZeroDivisionError)
    log.append("go on")
    assert long.result(PATIENCE) == "whole"


@pytest.mark.parametrize(
    "analysis",
    [
        lambda document: document.diagnostics(),
        lambda document: [*tokens_in(document.source, 0, 1000)],
        lambda document: outline(document.source),
        lambda document: folds(document.source),
        lambda document: format_edits(document.source),
    ],
)
def test_an_analysis_can_be_interrupted_and_ended(analysis):
    lines = (f'(%{n}) = "pd_op.relu" (%{n - 1}) {{}} : (tensor<f32>) -> tensor<f32>\n' for n in range(1, 300))
    text = "{\n" + "".join(lines) + "}"
    document, hovers = Document(text), []

    def checkpoint():
        with stopping_at(None):
            hovers.append(hover_at(document, 5, 2))
        if len(hovers) == 5:
            raise Outdated

    with pytest.raises(Outdated), stopping_at(checkpoint):
        analysis(document)
    assert hovers == [hover_at(Document(text), 5, 2)] * 5
    assert analysis(document) == analysis(Document(text))
