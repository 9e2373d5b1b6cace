"""`QuestionGenerator`: the one path from text to questions, for every interface."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from pathlib import Path
from typing import cast

from ..backends.base import Asker, Item, Request
from ..errors import QGError
from ..inputs.documents import from_text
from ..inputs.fields import text_record
from ..inputs.passages import Statement
from ..inputs.reading import Input
from ..inputs.sources import Inputs
from ..kinds.shaping import check_kind, shaped
from ..nets.storage import Stored, read_model
from ..records import NO_ID, Document, Question, Record, Skipped
from ..text.language import is_english
from ..text.reading import Passage
from .chunks import Chunk, Outcome, chunks, numbered
from .job import Job, Wish
from .sampling import sampled

logger = logging.getLogger(__name__)


def asker_type(stored: Stored) -> type[Asker]:
    """Each kind of model has libraries that the other need not wait for."""
    if stored.is_adapter:
        from ..backends.adapter import CheckingAsker

        return CheckingAsker
    from ..backends.copying import CopyingAsker

    return CopyingAsker


class QuestionGenerator:
    def __init__(self, asker: Asker) -> None:
        self.asker = asker
        self.on_progress: Callable[[int], object] = lambda _: None
        """Called now and then with the number of sentences just finished."""

    @classmethod
    def load(
        cls,
        model: str | Path | Stored = "t5",
        *,
        beam: int | None = None,
        device: str = "cpu",
        int8: bool = True,
    ) -> "QuestionGenerator":
        """`model` is "t5", "copy", a folder from `qg export`, or a fairseq checkpoint."""
        stored = model if isinstance(model, Stored) else read_model(model)
        return cls(asker_type(stored).load(stored, beam, device, int8))

    def ask(
        self,
        text: str,
        n: int | None = None,
        *,
        kind: str = "short",
        seed: int = 0,
        samples: int | None = None,
    ) -> list[Question]:
        """Questions about a document, in its order: all that are worth asking, or `n`."""
        if not isinstance(text, str):
            raise TypeError(
                f"ask() takes one string, not {type(text).__name__}; see ask_each() and ask_files()"
            )
        document = from_text(text_record("the text", text))
        return list(self.ask_all([document], Wish(n, kind, seed, samples)))

    def ask_files(
        self,
        paths: str | Path | Iterable[str | Path],
        n: int | None = None,
        *,
        kind: str = "short",
        seed: int = 0,
        samples: int | None = None,
        pages: str | None = None,
    ) -> list[Question]:
        """As `qg ask` does. What is bad in a folder is logged as an error, and passed over."""
        wish = Wish(n, kind, seed, samples)
        inputs = Inputs(paths, wish.reading(pages), strict=True)
        inputs.report_passed_over()
        return list(self.ask_all(inputs, wish))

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
        records = (text_record(f"context {n}", *row.values()) for n, row in enumerate(fields, 1))
        return list(self.ask_all(records, Wish()))

    def ask_all(self, inputs: Iterable[Input | Skipped], wish: Wish) -> Iterator[Question]:
        """Lazily and in order."""
        check_kind(self.asker, wish.kind)
        cut = chunks(inputs, wish, self.asker.at_once)
        return numbered(chain.from_iterable(self.ask_chunk(chunk, wish) for chunk in cut))

    def ask_chunk(self, chunk: Chunk, wish: Wish) -> list[Outcome]:
        """In order, and without running numbers. Neighbouring inputs share batches."""
        outcomes: list[Outcome] = []
        for kind, run in groupby(chunk, type):
            if kind is Record:
                outcomes += self._ask_records(cast(list[Record], list(run)))
            elif kind is Document:
                outcomes += self._ask_documents(cast(list[Document], list(run)), wish)
            else:
                outcomes += cast(Iterator[Skipped], run)
        return outcomes

    def _ask_records(self, records: Sequence[Record]) -> Iterator[Question]:
        """One question per record, for its answer or about the sentence that holds that."""
        for record in records:
            if mismatch := record.mismatch():
                logger.warning("%s: %s", record.place, mismatch)
        if not is_english(" ".join(record.context[:200] for record in records[:50])):
            logger.warning("%s: not English, so the questions will be poor", records[0].place)
        if not self.asker.takes_answers and any(record.answer_span for record in records):
            logger.warning("this model cannot ask for a given answer; it asked about its sentence")
        asked = [
            Request(r.place, Passage(r.context, *r.sentence_span()), r.answer_span) for r in records
        ]
        for record, item in zip(records, self.asker.one_each(asked), strict=True):
            whole = item._replace(context=(0, len(record.context)))
            yield _question(record, record.source, record.context, whole)
        self.on_progress(len(records))

    def _ask_documents(self, documents: Sequence[Document], wish: Wish) -> Iterator[Question]:
        if wish.samples:
            yield from (finished(*found) for found in sampled(self.asker, documents, wish))
            return
        jobs = waiting = [Job(document, wish, self.asker) for document in documents]
        while waiting := [job for job in waiting if not job.is_done]:
            self.advance(waiting, self.asker.at_once)
        for job in jobs:
            for note in job.notes():
                logger.warning("%s: %s", job.document.place, note)
            for pick in sorted(job.picks, key=lambda pick: pick.position):
                yield finished(job.document, job.statements[pick.statement], pick.item)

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


def finished(document: Document, statement: Statement, item: Item) -> Question:
    paragraph, first, _ = statement.passage
    start, end = (0, len(paragraph)) if document.is_chunk else item.context
    item = item._replace(context=(max(start, len(statement.lead)), end))
    source = document.source and statement.source(document.source, (item.answer or (first,))[0])
    return _question(document, source, paragraph, item)


def _question(of: Record | Document, source: str | None, paragraph: str, item: Item) -> Question:
    return Question(
        id=NO_ID if of.id is None else of.id,
        source=source,
        question=item.question,
        answer=item.answer and paragraph[slice(*item.answer)],
        answer_start=item.answer and item.answer[0] - item.context[0],
        context=paragraph[slice(*item.context)],
        score=item.score,
        choices=item.choices,
        title=of.title,
    )
