"""`QuestionGenerator`: the one path from text to questions, for `qg ask` and for Python."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import TypeVar

from ..errors import QGError
from ..formats.records import Question, Record
from ..nets.storage import Stored, read_model
from ..search.decoding import Searcher
from ..search.devices import choose_device
from ..search.settings import SearchSettings
from ..text.reading import Passage
from .askers import Asker, Item, Request
from .copying_asker import CopyingAsker
from .flaws import Distinct
from .passages import askable_passages

logger = logging.getLogger(__name__)

Result = TypeVar("Result")


def _checking_asker(stored: Stored, beam: int | None, device: str, int8: bool) -> Asker:
    from ..pretrained.reader import Reader
    from ..pretrained.settings import BEAM
    from ..pretrained.writer import Writer
    from .checking_asker import CheckingAsker

    place, settings = choose_device(device), SearchSettings(BEAM if beam is None else beam)
    return CheckingAsker(Writer(stored, settings.beam, place, int8), Reader(place, int8))


class QuestionGenerator:
    def __init__(self, asker: Asker) -> None:
        self.asker = asker
        self.on_progress: Callable[[int], object] = lambda _: None
        """Called now and then with the number of texts just finished."""

    @classmethod
    def load(
        cls,
        model: str | Path = "copy",
        *,
        beam: int | None = None,
        device: str = "cpu",
        int8: bool = True,
    ) -> "QuestionGenerator":
        """`model` is "copy", a folder from `qg export`, or a fairseq checkpoint."""
        stored = read_model(model)
        if stored.is_adapter:
            return cls(_checking_asker(stored, beam, device, int8))
        return cls(CopyingAsker(Searcher.load(stored, beam, device, int8)))

    def ask(self, text: str, n: int | None = None) -> list[Question]:
        """Questions about a document, in its order: all that are worth asking, or the best `n`."""
        if not isinstance(text, str):
            raise TypeError(f"ask() takes one string, not {type(text).__name__}; see ask_each()")
        return list(self.ask_documents([Record.from_text("the text", text)], n))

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
        return list(self.ask_records(records))

    def ask_records(
        self, records: Iterable[Record], numbers: Iterator[int] | None = None
    ) -> Iterator[Question]:
        """One question per record, for its answer or about the sentence that holds that."""
        numbers = numbers or count(1)
        waiting = iter(records)
        answers = 0
        while chunk := list(islice(waiting, self.asker.at_once)):
            for record in chunk:
                answers += record.answer_span is not None
                if mismatch := record.mismatch():
                    logger.warning("%s: %s", record.place, mismatch)
            asked = [
                Request(r.place, Passage(r.context, *r.sentence_span()), r.answer_span)
                for r in chunk
            ]
            for record, item in zip(chunk, self._run(self.asker.one_each, asked), strict=True):
                whole = item._replace(context=(0, len(record.context)))
                yield _question(record, next(numbers), record.context, whole)
        if answers and not self.asker.takes_answers:
            logger.warning("this model cannot ask for a given answer; it asked about its sentence")

    def ask_documents(
        self,
        documents: Iterable[Record],
        n: int | None = None,
        numbers: Iterator[int] | None = None,
    ) -> Iterator[Question]:
        """`ask` for many documents. Short ones share batches."""
        if n is not None and n < 1:
            raise QGError(f"the number of questions must be at least 1, not {n}")
        numbers = numbers or count(1)
        for chunk in _passages_in_chunks(documents, self.asker.at_once):
            asked = [Request(doc.place, passage) for doc, passages in chunk for passage in passages]
            found = iter(self._run(self.asker.worth_asking, asked))
            for document, passages in chunk:
                chosen = _choose([(p.paragraph, item) for p in passages for item in next(found)], n)
                if not chosen:
                    cause = (
                        "no question passed the checks" if passages else "no sentence states a fact"
                    )
                    logger.warning("%s: nothing to ask, as %s", document.place, cause)
                elif n and len(chosen) < n:
                    shortfall = f"only {len(chosen)} of {n} questions; {self.asker.why_few}"
                    logger.warning("%s: %s", document.place, shortfall)
                for paragraph, item in chosen:
                    yield _question(document, next(numbers), paragraph, item)

    def _run(
        self, ask: Callable[[Sequence[Request]], list[Result]], requests: Sequence[Request]
    ) -> list[Result]:
        results = []
        for start in range(0, len(requests), self.asker.at_once):
            results += ask(requests[start : start + self.asker.at_once])
            self.on_progress(len(results) - start)
        return results


def _passages_in_chunks(
    documents: Iterable[Record], at_once: int
) -> Iterator[list[tuple[Record, list[Passage]]]]:
    chunk, size = [], 0
    for document in documents:
        chunk.append((document, askable_passages(document.context)))
        size += 1 + len(chunk[-1][1])
        if size >= at_once:
            yield chunk
            chunk, size = [], 0
    yield chunk


def _choose(candidates: list[tuple[str, Item]], n: int | None) -> list[tuple[str, Item]]:
    """The best distinct questions, each with its paragraph, in the document's order."""
    distinct = Distinct()

    def is_new(index: int) -> bool:
        paragraph, item = candidates[index]
        return distinct.admit(item.question, item.answer and paragraph[slice(*item.answer)])

    ranked = sorted(range(len(candidates)), key=lambda index: -candidates[index][1].merit)
    return [candidates[index] for index in sorted(islice(filter(is_new, ranked), n))]


def _question(record: Record, number: int, paragraph: str, item: Item) -> Question:
    return Question(
        id=number if record.id is None else record.id,
        source=record.source,
        question=item.question,
        answer=item.answer and paragraph[slice(*item.answer)],
        answer_start=item.answer and item.answer[0] - item.context[0],
        context=paragraph[slice(*item.context)],
        score=item.score,
    )
