"""`QuestionGenerator`: the one path from text to questions, for `qg ask` and for Python."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count, islice
from pathlib import Path

from ..errors import QGError
from ..formats.records import Question, Record
from ..search.decoding import Draft, Searcher
from ..text.encoding import encode_source
from ..text.reading import Passage, read_sources, report_cut
from ..text.tagging import require_tagger
from .passages import askable_passages

logger = logging.getLogger(__name__)

# Enough to fill batches with sources of like length; few enough to keep memory flat.
_TEXTS_AT_ONCE = 2048


class QuestionGenerator:
    def __init__(self, searcher: Searcher) -> None:
        if searcher.network.vocabulary.needs_tagger:
            require_tagger()
        self.searcher = searcher
        self.on_progress: Callable[[int], object] = lambda _: None
        """Called now and then with the number of texts just finished."""

    @classmethod
    def load(
        cls,
        model: str | Path = "copy",
        *,
        beam: int | None = None,
        device: str | None = None,
        int8: bool = True,
    ) -> "QuestionGenerator":
        """`model` is "copy", a folder from `qg export`, or a fairseq checkpoint."""
        return cls(Searcher.load(model, beam, device, int8))

    def ask(self, text: str, n: int | None = None) -> list[Question]:
        """Questions about a document, in its order: all that are worth asking, or the best `n`."""
        if not isinstance(text, str):
            raise TypeError(f"ask() takes one string, not {type(text).__name__}; see ask_each()")
        return list(self.ask_documents([Record.from_text("the text", text)], n))

    def ask_each(self, contexts: Iterable[str]) -> list[Question]:
        """Exactly one question per context, in order. A blank context gets an empty one."""
        if isinstance(contexts, str):
            raise TypeError("ask_each() takes a list of strings; for one document use ask()")
        records = (Record.from_text(f"context {n}", text) for n, text in enumerate(contexts, 1))
        return list(self.ask_records(records))

    def ask_records(
        self, records: Iterable[Record], numbers: Iterator[int] | None = None
    ) -> Iterator[Question]:
        """One question per record, about the sentence that holds its answer if it has one."""
        numbers = numbers or count(1)
        waiting = iter(records)
        answers = 0
        while chunk := list(islice(waiting, _TEXTS_AT_ONCE)):
            for record in chunk:
                answers += record.answer_span is not None
                if mismatch := record.mismatch():
                    logger.warning("%s: %s", record.place, mismatch)
            asked = [(r.place, Passage(r.context, *r.sentence_span())) for r in chunk]
            for record, draft in zip(chunk, self._draft(asked), strict=True):
                yield _question(record, next(numbers), draft, record.context)
        if answers:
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
        for chunk in _sentences_in_chunks(documents):
            drafts = iter(
                self._draft([(doc.place, s) for doc, sentences in chunk for s in sentences])
            )
            for document, sentences in chunk:
                chosen = _choose(list(zip(sentences, drafts, strict=False)), n)
                if not chosen:
                    logger.warning(
                        "%s: nothing to ask, as no sentence states a fact", document.place
                    )
                elif n and len(chosen) < n:
                    logger.warning(
                        "%s: only %d of %d questions; this model asks at most one per sentence",
                        document.place,
                        len(chosen),
                        n,
                    )
                for passage, draft in chosen:
                    yield _question(document, next(numbers), draft, passage.sentence)

    def _draft(self, placed: Sequence[tuple[str, Passage]]) -> list[Draft]:
        """From (place, passage) pairs. A text that occurs twice is asked about once."""
        vocabulary = self.searcher.network.vocabulary
        placed_texts = [(place, passage.seen_by(vocabulary.config)) for place, passage in placed]
        distinct = list(dict.fromkeys(text for _, text in placed_texts))
        drafts: dict[tuple[str, str, str], Draft] = {}
        too_long: set[tuple[str, str, str]] = set()
        for start in range(0, len(distinct), _TEXTS_AT_ONCE):
            texts = distinct[start : start + _TEXTS_AT_ONCE]
            tokenized, cut = read_sources(vocabulary, texts)
            too_long.update(texts[index] for index in cut)
            sources = [encode_source(vocabulary, tokens) for tokens in tokenized]
            drafts.update(zip(texts, self.searcher.write_questions(sources), strict=True))
            self.on_progress(len(texts))
        for place, text in placed_texts:
            if text in too_long:
                report_cut(vocabulary, place, text[1])
        return [drafts[text] for _, text in placed_texts]


def _sentences_in_chunks(
    documents: Iterable[Record],
) -> Iterator[list[tuple[Record, list[Passage]]]]:
    chunk, size = [], 0
    for document in documents:
        chunk.append((document, askable_passages(document.context)))
        size += 1 + len(chunk[-1][1])
        if size >= _TEXTS_AT_ONCE:
            yield chunk
            chunk, size = [], 0
    yield chunk


def _choose(candidates: list[tuple[Passage, Draft]], n: int | None) -> list[tuple[Passage, Draft]]:
    """The distinct questions that the model is surest of, in the document's order."""
    best: dict[str, int] = {}
    for index in sorted(range(len(candidates)), key=lambda i: -candidates[i][1].log_prob):
        if text := candidates[index][1].text:
            best.setdefault(text.casefold(), index)
    return [candidates[index] for index in sorted(islice(best.values(), n))]


def _question(record: Record, number: int, draft: Draft, context: str) -> Question:
    return Question(
        id=number if record.id is None else record.id,
        source=record.source,
        question=draft.text,
        answer=None,
        answer_start=None,
        context=context,
        score=None,
    )
