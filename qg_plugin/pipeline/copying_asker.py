"""Questions from one of our own networks: one for each sentence, with nothing to check it."""

import logging
from collections.abc import Sequence

from ..search.decoding import Searcher
from ..text.encoding import encode_source
from ..text.reading import read_sources, report_cut
from ..text.tagging import require_tagger
from .askers import Item, Request

logger = logging.getLogger(__name__)


class CopyingAsker:
    at_once, breadth = 2048, 8
    finds_answers = False
    why_few = "this model asks at most one per sentence"

    def __init__(self, searcher: Searcher) -> None:
        self.searcher, self.vocabulary = searcher, searcher.network.vocabulary
        self.takes_answers = self.vocabulary.config.answer_aware
        if self.vocabulary.needs_tagger:
            require_tagger()

    def one_each(self, requests: Sequence[Request]) -> list[Item]:
        """A text that occurs twice is asked about once."""
        answers = [request.answer if self.takes_answers else None for request in requests]
        texts = [
            request.passage.seen_by(self.vocabulary.config, answer)
            for request, answer in zip(requests, answers, strict=True)
        ]
        distinct = list(dict.fromkeys(texts))
        tokenized, cut = read_sources(self.vocabulary, distinct)
        sources = [encode_source(self.vocabulary, tokens) for tokens in tokenized]
        drafts = dict(zip(distinct, self.searcher.write_questions(sources), strict=True))
        too_long, items = {distinct[index] for index in cut}, []
        marked = {
            t
            for t, source in zip(distinct, sources, strict=True)
            if t.answer and any(token.in_answer for token in source.tokens)
        }
        for (place, passage, _), text, answer in zip(requests, texts, answers, strict=True):
            if text in too_long:
                report_cut(self.vocabulary, place, text.sentence)
            if answer and text not in marked:
                logger.warning("%s: the answer is outside the part that the model read", place)
                answer = None
            question, log_prob, _ = drafts[text]
            items.append(Item(question, log_prob, (passage.start, passage.end), answer))
        return items

    def worth_asking(self, requests: Sequence[Request]) -> list[list[Item]]:
        return [[item] if item.question else [] for item in self.one_each(requests)]

    def choices(self, stems: Sequence[object]) -> list[tuple[str, ...] | None]:
        return [None] * len(stems)
