"""`ask_corpus`: from files to an output, a chunk at a time."""

import logging
from collections.abc import Generator, Iterable, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path

from ..asking.chunks import Outcome, ask_chunk, numbered
from ..asking.models import ModelChoice
from ..asking.options import AskOptions
from ..errors import QGError, as_qg_error, check_type
from ..files.writing import refuse_overwrite
from ..inputs.sources import Inputs, Paths
from ..kinds import DEFAULT_KIND
from ..outputs import FORMATS, Destination
from ..records import Question
from .journal import Journal, Waiting, journal_for
from .progress import Progress
from .spec import RunSpec, chunk_digest

logger = logging.getLogger(__name__)


@dataclass
class Summary:
    """What a run wrote, and how much of its input could not be read."""

    questions: int = 0
    bad_records: int = 0
    files: int = 0
    bad_files: int = 0


class _Run:
    """Gives the outcomes of each chunk in order, from the journal or from a worker."""

    def __init__(self, inputs: Inputs, spec: RunSpec, journal: Journal | None) -> None:
        self._inputs, self._spec, self._journal = inputs, spec, journal
        self.summary, self.progress = Summary(files=len(inputs.paths)), Progress(inputs.size)
        self._is_resumed, self._has_started = bool(journal and not journal.is_empty), False

    def here(self) -> Generator[list[Outcome], None, None]:
        journal, spec = self._journal, self._spec
        spec.backend.replies = journal
        for chunk in spec.chunks(self._inputs):
            key = chunk_digest(chunk) if journal else b""
            if not journal or (outcomes := journal.get(key)) is None:
                backend, outcomes = spec.loaded, []
                self._start()
                try:
                    outcomes += ask_chunk(
                        backend, chunk, spec.options, self.progress.finish_sentences
                    )
                except QGError:
                    yield [] if journal else outcomes  # A stream gets what was finished.
                    raise
                if journal:
                    journal.put(key, outcomes)
            yield outcomes

    def on_ray(self, address: str, workers: int | None) -> Generator[list[Outcome], None, None]:
        """Ray finishes chunks in any order, so each is stored until its turn."""
        from .ray_workers import finished_chunks

        store = self._journal or Waiting()
        saved = self._journal.digests() if self._journal else frozenset()
        finished = finished_chunks(self._inputs, self._spec, saved, address, workers)
        with closing(finished):
            for key in map(chunk_digest, self._spec.chunks(self._inputs)):
                while (outcomes := store.get(key)) is None:
                    self._start()
                    store.put(*next(finished))
                yield outcomes

    def _start(self) -> None:
        """Report a resumed run, and start the clock, at the first chunk that needs work."""
        if not self._has_started:
            self._has_started = True
            if self.summary.questions:
                logger.info("going on after %s questions", f"{self.summary.questions:,}")
            elif self._is_resumed:
                logger.info("going on with the saved chunks that match the input")
            self.progress.start_clock()

    def counted(self, chunks: Iterable[list[Outcome]]) -> Iterator[Outcome]:
        for outcomes in chunks:
            skipped = [one.is_file for one in outcomes if not isinstance(one, Question)]
            self.summary.questions += len(outcomes) - len(skipped)
            self.summary.bad_files += skipped.count(True)
            self.summary.bad_records += skipped.count(False)
            self.progress.finish_chunk(self._inputs.bytes_read, len(outcomes) - len(skipped))
            if skipped or not self._journal:  # Lines are about to go to the terminal.
                self.progress.clear()
            yield from outcomes
        if self.summary.bad_files == self.summary.files:  # An earlier output then stays as it is.
            if self._journal and not self._is_resumed:
                self._journal.clear()
            raise QGError("no file could be read")


@as_qg_error()
def ask_corpus(
    paths: Paths,
    output: str | Path | None,
    *,
    model: str | Path | None = None,
    n: int | None = None,
    samples: int | None = None,
    kind: str = DEFAULT_KIND,
    seed: int = 0,
    about: str | None = None,
    level: str | None = None,
    lines: bool = False,
    pages: str | None = None,
    text_field: str | None = None,
    format: str | None = None,
    beam: int | None = None,
    device: str | None = None,
    int8: bool = True,
    endpoint: str | None = None,
    ray: str | None = None,
    workers: int | None = None,
) -> Summary:
    """Do all that `qg ask` does. A bad record, or a folder's bad file, is logged and counted."""
    # All that can be refused is refused before the model loads.
    options = AskOptions(n, kind, seed, samples, about, level)
    models = ModelChoice(model, beam, device, int8, endpoint)
    reading = options.read_options(pages, text_field, lines)
    check_type("ray", ray, str | None, 'an address or "local"')
    check_type("workers", workers, int | None, "a whole number")
    if workers is not None and (not ray or workers < 1):
        raise QGError("--workers is a number of Ray workers, from 1 up; it needs --ray")
    destination = Destination.choose(output, format)
    destination.check_holds(options.kinds)
    inputs = Inputs(paths, reading)
    if not destination.is_stream:
        refuse_overwrite([destination.path, *destination.path.rglob("*")], inputs.paths)
    if ray:
        from .ray_workers import check_for_ray

        check_for_ray(ray, inputs, device or "cpu")
    if not format and destination.format.name == "text":
        if inputs.are_all_records:  # The output then lines up with the input.
            destination = replace(destination, format=FORMATS["questions"])
        elif samples and destination.is_stream:  # Bare questions would not show whose they are.
            destination = replace(destination, format=FORMATS["jsonl"])
    spec = RunSpec(models.backend(options, inputs.are_all_rows), options)
    inputs.report_passed_over()
    with ExitStack() as stack:
        journal = None
        if not destination.is_stream:
            journal = stack.enter_context(journal_for(destination.path, spec.fingerprint(inputs)))
        run = _Run(inputs, spec, journal)
        stack.enter_context(closing(run.progress))
        chunks = stack.enter_context(closing(run.on_ray(ray, workers) if ray else run.here()))
        questions = numbered(
            run.counted(chunks), keep_places=destination.format.name == "questions"
        )
        # A table's columns depend on all the kinds in it.
        is_held = len(options.kinds) > 1 and destination.format.name == "csv"
        destination.write(
            list(questions) if is_held else questions, scratch=journal.folder if journal else None
        )
    return run.summary
