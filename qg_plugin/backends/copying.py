"""Our own networks, which write one question for each sentence and give no answers."""

import logging
from collections.abc import Sequence
from itertools import islice
from typing import TYPE_CHECKING

from ..records import Item, Request
from ..text.encoding import Source, encode_source
from ..text.reading import read_sources, report_cut, seen_by
from ..text.sentences import Span
from ..text.tagging import require_tagger
from .base import Backend, Draws, Model

if TYPE_CHECKING:
    from ..search.decoding import Draft

logger = logging.getLogger(__name__)


def _item(request: Request, draft: "Draft", answer: Span | None = None) -> Item:
    return Item(request.passage, draft.text, answer, draft.log_prob)


class CopyingBackend(Backend):
    can_sample, batch_size, breadth = True, 2048, 8
    why_few = "this model asks at most one per sentence"

    @classmethod
    def accepts(cls, model: Model) -> bool:
        return not model.stored.is_adapter

    def load(self) -> None:
        from ..search.decoding import Searcher

        model = self.model
        self.searcher = Searcher.load(model.stored, model.beam, model.device or "cpu", model.int8)
        self.vocabulary = self.searcher.network.vocabulary
        self.takes_answers = self.vocabulary.config.answer_aware
        if self.vocabulary.needs_tagger:
            require_tagger()

    def _sources(self, requests: Sequence[Request]) -> tuple[list[Source], list[Span | None]]:
        """Return each request's source, and the answer that it marks. Equal texts share one."""
        answers = [request.answer if self.takes_answers else None for request in requests]
        texts = [
            seen_by(self.vocabulary.config, one.passage.paragraph, one.passage[1:], answer)
            for one, answer in zip(requests, answers, strict=True)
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

    def write_one_each(self, requests: Sequence[Request]) -> list[Item]:
        sources, answers = self._sources(requests)
        return list(map(_item, requests, self.searcher.write_questions(sources), answers))

    def sample(self, draws: Sequence[Draws]) -> list[list[Item]]:
        requests = [request for one in draws for request in one.requests]
        seeds = [(one.seed, number) for one in draws for number in range(len(one.requests))]
        sources, _ = self._sources(requests)
        items = map(_item, requests, self.searcher.sample_questions(sources, seeds))
        return [list(islice(items, len(one.requests))) for one in draws]
