"""`QuestionGenerator`: the one path from text to questions, for every interface."""

import logging
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import count, groupby, islice
from pathlib import Path
from typing import cast

from ..errors import QGError
from ..formats.documents import from_text
from ..formats.documents.blocks import Document
from ..formats.documents.pages import Pages
from ..formats.inputs import Input, Inputs, Reading
from ..formats.records import Question, Record
from ..nets.storage import Stored, read_model
from ..search.devices import choose_device
from ..search.settings import SearchSettings
from ..text.language import is_english
from ..text.reading import Passage
from .askers import Asker, Item, Request
from .job import Job, Pick, Wish
from .kinds import check_kind, shaped

logger = logging.getLogger(__name__)


def _load_asker(stored: Stored, beam: int | None, device: str, int8: bool) -> Asker:
    """Each kind of model has libraries that the other need not wait for."""
    if not stored.is_adapter:
        from ..search.decoding import Searcher
        from .copying_asker import CopyingAsker

        return CopyingAsker(Searcher.load(stored, beam, device, int8))
    from ..pretrained.names import NameFinder
    from ..pretrained.reader import Reader
    from ..pretrained.settings import BEAM
    from ..pretrained.writer import Writer
    from .checking_asker import CheckingAsker

    place, settings = choose_device(device), SearchSettings(BEAM if beam is None else beam)
    writer = Writer(stored, settings.beam, place, int8)
    return CheckingAsker(writer, Reader(place, int8), NameFinder(place, int8))


class QuestionGenerator:
    def __init__(self, asker: Asker) -> None:
        self.asker = asker
        self.on_progress: Callable[[int], object] = lambda _: None
        """Called now and then with the number of sentences just finished."""

    @classmethod
    def load(
        cls,
        model: str | Path = "t5",
        *,
        beam: int | None = None,
        device: str = "cpu",
        int8: bool = True,
    ) -> "QuestionGenerator":
        """`model` is "t5", "copy", a folder from `qg export`, or a fairseq checkpoint."""
        return cls(_load_asker(read_model(model), beam, device, int8))

    def ask(
        self, text: str, n: int | None = None, *, kind: str = "short", seed: int = 0
    ) -> list[Question]:
        """Questions about a document, in its order: all that are worth asking, or `n`."""
        if not isinstance(text, str):
            raise TypeError(
                f"ask() takes one string, not {type(text).__name__}; see ask_each() and ask_files()"
            )
        return list(
            self.ask_all([from_text(Record.from_text("the text", text))], Wish(n, kind, seed))
        )

    def ask_files(
        self,
        paths: str | Path | Iterable[str | Path],
        n: int | None = None,
        *,
        kind: str = "short",
        seed: int = 0,
        pages: str | None = None,
    ) -> list[Question]:
        """As `qg ask` does. A bad file in a folder is logged as an error, and passed over."""
        listed = [Path(paths)] if isinstance(paths, str | Path) else list(map(Path, paths))
        wish = Wish(n, kind, seed)
        reading = Reading(records_are_documents=wish.is_selective, pages=Pages.parse(pages))
        return list(self.ask_all(Inputs(listed, reading) if listed else [], wish))

    def ask_each(
        self, contexts: Iterable[str], answers: Iterable[str] | None = None
    ) -> list[Question]:
        """Exactly one question per context, in order. A blank context gets an empty one."""
        if isinstance(contexts, str) or isinstance(answers, str):
            raise TypeError("ask_each() takes a list of strings; for one document use ask()")
        fields = [{"context": context} for context in contexts]
        if answers is not None:
            if len(answers := list(answers)) != len(fields):
                raise QGError(f"there are {len(fields)} contexts, but {len(answers)} answers")
            fields = [row | {"answer": answer} for row, answer in zip(fields, answers, strict=True)]
        records = (Record.from_fields(f"context {n}", row, ()) for n, row in enumerate(fields, 1))
        return list(self.ask_all(records, Wish()))

    def ask_all(self, inputs: Iterable[Input], wish: Wish) -> Iterator[Question]:
        """Lazily and in order. Neighbouring inputs share batches."""
        check_kind(self.asker, wish.kind)
        numbers = count(1)
        for are_records, run in groupby(inputs, lambda one: isinstance(one, Record)):
            if are_records:
                yield from self._ask_records(cast(Iterator[Record], run), numbers)
            else:
                yield from self._ask_documents(cast(Iterator[Document], run), wish, numbers)

    def _ask_records(self, records: Iterator[Record], numbers: Iterator[int]) -> Iterator[Question]:
        """One question per record, for its answer or about the sentence that holds that."""
        answers, was_foreign = 0, False
        while chunk := list(islice(records, self.asker.at_once)):
            for record in chunk:
                answers += record.answer_span is not None
                if mismatch := record.mismatch():
                    logger.warning("%s: %s", record.place, mismatch)
            if not was_foreign and not is_english(" ".join(r.context[:200] for r in chunk[:50])):
                logger.warning("%s: not English, so the questions will be poor", chunk[0].place)
                was_foreign = True
            asked = [
                Request(r.place, Passage(r.context, *r.sentence_span()), r.answer_span)
                for r in chunk
            ]
            for record, item in zip(chunk, self.asker.one_each(asked), strict=True):
                whole = item._replace(context=(0, len(record.context)))
                yield _question(record.id, next(numbers), record.source, record.context, whole)
            self.on_progress(len(chunk))
        if answers and not self.asker.takes_answers:
            logger.warning("this model cannot ask for a given answer; it asked about its sentence")

    def _ask_documents(
        self, documents: Iterator[Document], wish: Wish, numbers: Iterator[int]
    ) -> Iterator[Question]:
        jobs, at_once = deque[Job](), self.asker.at_once
        while True:
            room = at_once - sum(len(job.wanted(at_once)) for job in jobs)
            # Finished jobs wait for those before them, and must not pile up without end.
            while room > 0 and len(jobs) < 8 * at_once and (document := next(documents, None)):
                jobs.append(self.start(document, wish))
                room -= len(jobs[-1].wanted(room))
            if not jobs:
                return
            self.advance(jobs, at_once)
            while jobs and jobs[0].is_done:
                job = jobs.popleft()
                for note in job.notes():
                    logger.warning("%s: %s", job.document.place, note)
                for pick in sorted(job.picks, key=lambda pick: pick.position):
                    yield finished(job, pick, next(numbers))

    def start(self, document: Document, wish: Wish) -> Job:
        check_kind(self.asker, wish.kind)
        return Job(document, wish, self.asker)

    def advance(self, jobs: Iterable[Job], most_each: int) -> None:
        """Runs one batch, which the first jobs fill first."""
        waiting = ((job, index) for job in jobs for index in job.wanted(most_each))
        if not (batch := list(islice(waiting, self.asker.at_once))):
            return
        found = self.asker.worth_asking(
            [Request(job.document.place, job.statements[index].passage) for job, index in batch]
        )
        for (job, _), items in zip(batch, shaped(self.asker, batch, found), strict=True):
            job.take(items)
        self.on_progress(len(batch))


def finished(job: Job, pick: Pick, number: int) -> Question:
    """`number` is its id, unless its document has one."""
    document, statement, item = job.document, job.statements[pick.statement], pick.item
    paragraph, first, _ = statement.passage
    start, end = (0, len(paragraph)) if document.is_chunk else item.context
    item = item._replace(context=(max(start, len(statement.lead)), end))
    source = document.source and statement.source(document.source, (item.answer or (first,))[0])
    return _question(document.id, number, source, paragraph, item)


def _question(
    given_id: str | int | None, number: int, source: str | None, paragraph: str, item: Item
) -> Question:
    return Question(
        id=number if given_id is None else given_id,
        source=source,
        question=item.question,
        answer=item.answer and paragraph[slice(*item.answer)],
        answer_start=item.answer and item.answer[0] - item.context[0],
        context=paragraph[slice(*item.context)],
        score=item.score,
        choices=item.choices,
    )
