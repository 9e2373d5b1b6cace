"""`ask_corpus`: from files to an output, a chunk at a time."""

import logging
from collections.abc import Generator, Iterable
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..asking.chunks import Outcome, numbered
from ..asking.generator import asker_type
from ..asking.job import Wish
from ..errors import QGError, as_qg_error
from ..files.writing import refuse_overwrite
from ..inputs.sources import Inputs
from ..kinds.shaping import check_kind
from ..nets.storage import read_model
from ..outputs import FORMATS, Destination
from ..records import Question
from .journal import Journal, Waiting, journal_for
from .order import Done, Order, Task
from .progress import Progress

logger = logging.getLogger(__name__)


@dataclass
class Summary:
    questions: int = 0
    bad_records: int = 0
    files: int = 0
    bad_files: int = 0


class _Here:
    def __init__(self, order: Order, progress: Progress) -> None:
        self._generator, self._wish = order.generator(), order.wish
        self._generator.on_progress = progress.finish_sentences

    def next_done(self, wanted: Task) -> Done:
        return wanted.done_by(self._generator, self._wish)


class _Run:
    def __init__(self, inputs: Inputs, order: Order, journal: Journal | None) -> None:
        self.inputs, self.order, self.journal = inputs, order, journal
        self.summary, self.progress = Summary(files=len(inputs.paths)), Progress(inputs.size)
        self._store = journal or Waiting()

    def outcomes(self, ray: str | None, workers: int | None) -> Generator[Outcome, None, None]:
        """In order, though Ray finishes chunks in any."""
        is_resumed, worker = bool(self.journal and not self.journal.is_empty), None
        with ExitStack() as stack:
            for task in self.order.tasks(self.inputs):
                while (outcomes := self._store.get(task.digest)) is None:
                    if worker is None:
                        self._report_start(is_resumed)
                        worker = stack.enter_context(self._worker(ray, workers))
                        self.progress.start_clock()
                    self._store.put(*worker.next_done(task))
                self._count(outcomes)
                yield from outcomes
        if self.summary.bad_files == self.summary.files:  # An earlier output then stays as it is.
            if self.journal and not is_resumed:
                self.journal.clear()
            raise QGError("no file could be read")

    def _report_start(self, is_resumed: bool) -> None:
        if self.summary.questions:
            logger.info("going on after %s questions", f"{self.summary.questions:,}")
        elif is_resumed:
            logger.info("going on with the saved chunks that match the input")

    def _worker(self, ray: str | None, workers: int | None) -> AbstractContextManager[Any]:
        if not ray:
            return nullcontext(_Here(self.order, self.progress))
        from .cluster import on_ray

        saved = self.journal.digests() if self.journal else frozenset()
        return on_ray(self.inputs, self.order, saved, ray, workers)

    def _count(self, outcomes: list[Outcome]) -> None:
        unread = [one.is_file for one in outcomes if not isinstance(one, Question)]
        self.summary.questions += len(outcomes) - len(unread)
        self.summary.bad_files += unread.count(True)
        self.summary.bad_records += unread.count(False)
        self.progress.finish_chunk(self.inputs.bytes_read, len(outcomes) - len(unread))
        if unread or not self.journal:  # Lines are about to go to the terminal.
            self.progress.clear()


@as_qg_error()
def ask_corpus(
    paths: str | Path | Iterable[str | Path],
    output: str | Path | None,
    *,
    model: str | Path = "t5",
    n: int | None = None,
    samples: int | None = None,
    kind: str = "short",
    seed: int = 0,
    lines: bool = False,
    pages: str | None = None,
    text_field: str | None = None,
    format: str | None = None,
    beam: int | None = None,
    device: str = "cpu",
    int8: bool = True,
    ray: str | None = None,
    workers: int | None = None,
) -> Summary:
    """All that `qg ask` does. A bad record, or a bad file in a folder, is logged and counted."""
    # All that can be refused is refused before the model loads.
    wish = Wish(n, kind, seed, samples)
    if lines and wish.is_selective and not samples:
        raise QGError("with --lines each line gets one question, so leave out -n and --kind")
    if workers is not None and (not ray or workers < 1):
        raise QGError("--workers is a number of Ray workers, from 1 up; it needs --ray")
    destination = Destination.choose(output, format)
    inputs = Inputs(paths, wish.reading(pages, lines, text_field))
    if not destination.is_stream:
        refuse_overwrite([destination.path, *destination.path.rglob("*")], inputs.paths)
    if ray:
        from .cluster import check_for_ray

        check_for_ray(ray, inputs, device)
    if not format and destination.format.name == "text":
        if inputs.are_all_records:  # The output then lines up with the input.
            destination = replace(destination, format=FORMATS["questions"])
        elif samples and destination.is_stream:  # Bare questions would not show whose they are.
            destination = replace(destination, format=FORMATS["jsonl"])
    order = Order(read_model(model), wish, beam, device, int8)
    check_kind(asker_type(order.model), kind)
    inputs.report_passed_over()
    with ExitStack() as stack:
        journal = None
        if not destination.is_stream:
            journal = stack.enter_context(journal_for(destination.path, order.fingerprint(inputs)))
        run = _Run(inputs, order, journal)
        stack.enter_context(closing(run.progress))
        outcomes = stack.enter_context(closing(run.outcomes(ray, workers)))
        questions = numbered(outcomes, keep_places=destination.format.name == "questions")
        destination.write(questions, scratch=journal and journal.folder)
    return run.summary
