"""`QuestionGenerator`, the Python API."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from ..backends.base import Backend
from ..errors import QGError, as_qg_error, check_type
from ..inputs.documents import from_text
from ..inputs.fields import text_record
from ..inputs.reading import Input
from ..inputs.sources import Inputs, Paths
from ..kinds import DEFAULT_KIND
from ..records import Question, Skipped
from .chunks import ask_chunk, chunks, numbered
from .models import ModelChoice
from .options import AskOptions


def _listed(name: str, texts: Any) -> list[str]:
    if isinstance(texts, str | bytes) or not isinstance(texts, Iterable):
        raise QGError(f"the {name} must be a list of strings; for one document use ask()")
    return list(texts)


class QuestionGenerator:
    """Asks questions. Several threads can share one."""

    def __init__(self, models: ModelChoice | Backend) -> None:
        """A backend that is given here must be loaded."""
        self._models = models
        self.on_progress: Callable[[int], object] = lambda _: None
        """This is called now and then with the number of sentences just finished."""

    @classmethod
    @as_qg_error()
    def load(
        cls,
        model: str | Path | None = None,
        *,
        beam: int | None = None,
        device: str | None = None,
        int8: bool = True,
        endpoint: str | None = None,
    ) -> "QuestionGenerator":
        """Load a model by its name or path. With none, each default loads when it is needed."""
        models = ModelChoice(model, beam, device, int8, endpoint)
        return cls(models if models.name is None else models.loaded(AskOptions(), False))

    @as_qg_error()
    def backend_for(self, options: AskOptions, only_records: bool = False) -> Backend:
        """Return the loaded backend for a request, or refuse what it cannot do."""
        models = self._models
        backend = models if isinstance(models, Backend) else models.loaded(options, only_records)
        options.check_for(backend)
        return backend

    @property
    def backend(self) -> Backend:
        """The backend for documents."""
        return self.backend_for(AskOptions())

    def ask(
        self,
        text: str,
        n: int | None = None,
        *,
        kind: str = DEFAULT_KIND,
        seed: int = 0,
        samples: int | None = None,
        about: str | None = None,
        level: str | None = None,
    ) -> list[Question]:
        """Return `n` questions about a document, or all that are worth asking, in its order."""
        check_type("the text", text, str, "one string (see ask_each and ask_files)")
        document = from_text(text_record("the text", text))
        return list(self.ask_all([document], AskOptions(n, kind, seed, samples, about, level)))

    @as_qg_error()
    def ask_files(
        self,
        paths: Paths,
        n: int | None = None,
        *,
        kind: str = DEFAULT_KIND,
        seed: int = 0,
        samples: int | None = None,
        about: str | None = None,
        level: str | None = None,
        pages: str | None = None,
        text_field: str | None = None,
    ) -> list[Question]:
        """Do as `qg ask` does. What is bad in a folder is logged as an error, and passed over."""
        options = AskOptions(n, kind, seed, samples, about, level)
        inputs = Inputs(paths, options.read_options(pages, text_field), strict=True)
        inputs.report_passed_over()
        return list(self.ask_all(inputs, options, inputs.are_all_rows))

    def ask_each(
        self, contexts: Iterable[str], answers: Iterable[str] | None = None
    ) -> list[Question]:
        """Return exactly one question for each context. A blank context gets an empty one."""
        contexts = _listed("contexts", contexts)
        answers = [""] * len(contexts) if answers is None else _listed("answers", answers)
        if len(answers) != len(contexts):
            raise QGError(f"there are {len(contexts)} contexts, but {len(answers)} answers")
        pairs = enumerate(zip(contexts, answers, strict=True), 1)
        records = (text_record(f"context {number}", *pair) for number, pair in pairs)
        return list(self.ask_all(records, AskOptions(), only_records=True))

    def ask_all(
        self, inputs: Iterable[Input | Skipped], options: AskOptions, only_records: bool = False
    ) -> Iterator[Question]:
        """Yield the questions for any number of inputs, lazily and in order."""
        backend = self.backend_for(options, only_records)
        cut = chunks(inputs, options, backend.batch_size)
        done = (ask_chunk(backend, chunk, options, self.on_progress) for chunk in cut)
        return numbered(chain.from_iterable(done))
