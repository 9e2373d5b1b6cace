"""Questions from one of our own networks: one for each sentence, with nothing to check it."""

import logging
from collections.abc import Sequence
from itertools import islice
from typing import ClassVar

from ..nets.storage import Stored
from ..search.decoding import Draft, Searcher
from ..text.encoding import Source, encode_source
from ..text.reading import read_sources, report_cut
from ..text.sentences import Span
from ..text.tagging import require_tagger
from .base import Draws, Item, Request

logger = logging.getLogger(__name__)


def _item(request: Request, draft: Draft, answer: Span | None = None) -> Item:
    return Item(draft.text, draft.log_prob, (request.passage.start, request.passage.end), answer)


class CopyingAsker:
    at_once: ClassVar = 2048
    finds_answers: ClassVar = False
    breadth = 8
    why_few = "this model asks at most one per sentence"

    def __init__(self, searcher: Searcher) -> None:
        self.searcher, self.vocabulary = searcher, searcher.network.vocabulary
        self.takes_answers = self.vocabulary.config.answer_aware
        if self.vocabulary.needs_tagger:
            require_tagger()

    @classmethod
    def load(cls, stored: Stored, beam: int | None, device: str, int8: bool) -> "CopyingAsker":
        return cls(Searcher.load(stored, beam, device, int8))

    def _sources(self, requests: Sequence[Request]) -> tuple[list[Source], list[Span | None]]:
        """With the answer that each one marks. A text that occurs twice is the same source."""
        answers = [request.answer if self.takes_answers else None for request in requests]
        texts = [
            request.passage.seen_by(self.vocabulary.config, answer)
            for request, answer in zip(requests, answers, strict=True)
        ]
        distinct = list(dict.fromkeys(texts))
        tokenized, cut = read_sources(self.vocabulary, distinct)
        sources = {
            text: encode_source(self.vocabulary, tokens)
            for text, tokens in zip(distinct, tokenized, strict=True)
        }
        too_long = {distinct[index] for index in cut}
        for place, text in dict.fromkeys(zip((one.place for one in requests), texts, strict=True)):
            if text in too_long:
                report_cut(self.vocabulary, place, text.sentence)
        for row, (request, text) in enumerate(zip(requests, texts, strict=True)):
            if text.answer and not any(token.in_answer for token in sources[text].tokens):
                logger.warning(
                    "%s: the answer is outside the part that the model read", request.place
                )
                answers[row] = None
        return [sources[text] for text in texts], answers

    def one_each(self, requests: Sequence[Request]) -> list[Item]:
        sources, answers = self._sources(requests)
        return list(map(_item, requests, self.searcher.write_questions(sources), answers))

    def sampled(self, draws: Sequence[Draws]) -> list[list[Item]]:
        requests = [request for one in draws for request in one.requests]
        seeds = [(one.seed, number) for one in draws for number in range(len(one.requests))]
        sources, _ = self._sources(requests)
        items = map(_item, requests, self.searcher.sample_questions(sources, seeds))
        return [list(islice(items, len(one.requests))) for one in draws]

    def worth_asking(self, requests: Sequence[Request]) -> list[list[Item]]:
        return [[item] if item.question else [] for item in self.one_each(requests)]

    def choices(self, stems: Sequence[object]) -> list[tuple[str, ...] | None]:
        raise TypeError("a model that finds no answers has no choices for them")
