"""`QuestionGenerator`, the Python API."""

import logging
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby
from pathlib import Path
from typing import Any

from ..backends import find_backend
from ..backends.base import Backend
from ..errors import QGError, as_qg_error, check_type
from ..inputs.documents import from_text
from ..inputs.fields import text_record
from ..inputs.reading import Input
from ..inputs.sources import Inputs, Paths
from ..kinds import DEFAULT_KIND
from ..records import Question, Skipped
from .chunks import Chunk, Outcome, chunks, numbered
from .loop import Job, Result, run_batch
from .options import AskOptions
from .sampling import sampled

logger = logging.getLogger(__name__)


def _listed(name: str, texts: Any) -> list[str]:
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise QGError(f"the {name} must be a list of strings; for one document use ask()")
    return list(texts)


class QuestionGenerator:
    """Asks questions with one loaded backend. Several threads can share it."""

    def __init__(self, backend: Backend) -> None:
        self.backend = backend
        self.on_progress: Callable[[int], object] = lambda _: None
        """This is called now and then with the number of sentences just finished."""

    @classmethod
    @as_qg_error()
    def load(
        cls,
        model: str | Path = "t5",
        *,
        beam: int | None = None,
        device: str = "cpu",
        int8: bool = True,
    ) -> "QuestionGenerator":
        """Load "t5", "copy", a folder from `qg export`, or a fairseq checkpoint."""
        backend = find_backend(model, beam, device, int8)
        backend.load()
        return cls(backend)

    def ask(
        self,
        text: str,
        n: int | None = None,
        *,
        kind: str = DEFAULT_KIND,
        seed: int = 0,
        samples: int | None = None,
    ) -> list[Question]:
        """Return `n` questions about a document, or all that are worth asking, in its order."""
        check_type("the text", text, str, "one string (see ask_each and ask_files)")
        document = from_text(text_record("the text", text))
        return list(self.ask_all([document], AskOptions(n, kind, seed, samples)))

    @as_qg_error()
    def ask_files(
        self,
        paths: Paths,
        n: int | None = None,
        *,
        kind: str = DEFAULT_KIND,
        seed: int = 0,
        samples: int | None = None,
        pages: str | None = None,
        text_field: str | None = None,
    ) -> list[Question]:
        """Do as `qg ask` does. What is bad in a folder is logged as an error, and passed over."""
        options = AskOptions(n, kind, seed, samples)
        inputs = Inputs(paths, options.read_options(pages, text_field), strict=True)
        inputs.report_passed_over()
        return list(self.ask_all(inputs, options))

    def ask_each(
        self, contexts: Iterable[str], answers: Iterable[str] | None = None
    ) -> list[Question]:
        """Return exactly one question for each context. A blank context gets an empty one."""
        contexts = _listed("contexts", contexts)
        answers = [""] * len(contexts) if answers is None else _listed("answers", answers)
        if len(answers) != len(contexts):
            raise QGError(f"there are {len(contexts)} contexts, but {len(answers)} answers")
        pairs = enumerate(zip(contexts, answers, strict=True), 1)
        return list(self.ask_all((text_record(f"context {n}", *p) for n, p in pairs), AskOptions()))

    def ask_all(self, inputs: Iterable[Input | Skipped], options: AskOptions) -> Iterator[Question]:
        """Yield the questions for any number of inputs, lazily and in order."""
        options.check_for(self.backend)
        cut = chunks(inputs, options, self.backend.batch_size)
        return numbered(chain.from_iterable(self.ask_chunk(chunk, options) for chunk in cut))

    def ask_chunk(self, chunk: Chunk, options: AskOptions) -> list[Outcome]:
        """Return a chunk's outcomes in order, with no running numbers. Neighbours share batches."""
        outcomes: list[Outcome] = []
        for input_type, run in groupby(chunk, type):
            inputs: list[Any] = list(run)
            if input_type is Skipped:
                outcomes += inputs
            elif options.samples:
                outcomes += sampled(self.backend, inputs, options)
            else:
                outcomes += self._finish(Job(self.backend, inputs, options))
        return outcomes

    def _finish(self, job: Job) -> Iterator[Question]:
        results: list[Result] = []
        while not job.is_done:
            self.on_progress(run_batch(self.backend, [job], self.backend.batch_size))
            results += job.new_results()
        for _, value in sorted(results, key=lambda result: result.position):
            if isinstance(value, Question):
                yield value
            else:
                logger.warning("%s", value)
