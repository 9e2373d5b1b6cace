"""Scores items and finds their flaws, by the rules and an extractive reader."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..pretrained.prompts import asked_span, seen_span
from ..records import Item
from ..text.answers import overlap_f1
from .rules import LOSES_OWNER, flaw, loses_owner

if TYPE_CHECKING:
    from .reader import Reader, ReaderAnswer

MIN_SCORE = 0.85
_SAME_ANSWER = 0.5
# These are in characters. The reader sees a longer paragraph only around the sentence.
_WHOLE_PARAGRAPH, _NEARBY = 2600, 200


class Checker:
    """The checks for a backend that gives no answers: any question will do."""

    def score(self, items: Sequence[Item]) -> list[Item]:
        """Return each item with its `score`, and find no fault with any."""
        return list(items)

    def check(self, items: Sequence[Item]) -> list[Item]:
        """Return each item with its `score`, and with its `flaw` if it has one."""
        return [item if item.question else item._replace(flaw="is empty") for item in items]


class ReaderChecker(Checker):
    """Applies the rules, and then has a reader answer each question from its passage."""

    def __init__(self, reader: "Reader") -> None:
        self.reader = reader

    def with_context(self, item: Item) -> Item:
        """Give the item the most of its paragraph that the reader can take."""
        text, sentence = item.passage.paragraph, asked_span(item.passage, item.answer)
        around = item.answer or (sentence[0], sentence[0])
        nearby = max(sentence[0], around[0] - _NEARBY), min(sentence[1], around[1] + _NEARBY)
        whole = [(0, len(text))] if len(text) <= _WHOLE_PARAGRAPH else []
        spans = [*whole, seen_span(item.passage, item.answer), sentence]
        fitting = (span for span in spans if self.reader.can_take(text[slice(*span)]))
        return item._replace(context=next(fitting, nearby))

    def _read(self, items: Sequence[Item]) -> list[tuple[Item, "ReaderAnswer"]]:
        items = list(map(self.with_context, items))
        pairs = [(one.question, one.passage.paragraph[slice(*one.context_span)]) for one in items]
        return list(zip(items, self.reader.read(pairs), strict=True))

    def score(self, items: Sequence[Item]) -> list[Item]:
        """An item with no answer takes the reader's, if the reader finds one."""
        distinct = [item for item in dict.fromkeys(items) if item.passage.sentence.strip()]
        scored = dict(zip(distinct, (_scored(*one) for one in self._read(distinct)), strict=True))
        return [scored.get(item, item) for item in items]

    def check(self, items: Sequence[Item]) -> list[Item]:
        items = [item._replace(flaw=_broken_rule(item)) for item in items]
        read = iter(self._read([item for item in items if not item.flaw]))
        return [item if item.flaw else _judged(*next(read)) for item in items]


def _broken_rule(item: Item) -> str | None:
    found = item.flaw or flaw(item.question, item.answer_text or "")
    return found or (LOSES_OWNER if loses_owner(item) else None)


def _scored(item: Item, reply: "ReaderAnswer") -> Item:
    if item.answer_text is None and reply.answer:
        shift = item.context_span[0]
        item = item._replace(answer=(reply.answer[0] + shift, reply.answer[1] + shift))
    score = reply.agreement(item.answer_text) if item.answer_text else 0.0
    return item._replace(score=round(score, 4), merit=item.merit + score)


def _judged(item: Item, reply: "ReaderAnswer") -> Item:
    """If the reader's answer overlaps ours, its start and end may replace ours."""
    versions, passage = [item], item.passage
    if reply.answer and item.answer:
        start, end = (offset + item.context_span[0] for offset in reply.answer)
        ours, theirs = passage.paragraph[slice(*item.answer)], passage.paragraph[start:end]
        overlaps = passage.start <= start < item.answer[1] and item.answer[0] < end <= passage.end
        if (
            overlaps
            and overlap_f1(ours, theirs) >= _SAME_ANSWER
            and not flaw(item.question, theirs)
        ):
            versions.append(item._replace(answer=(start, end)))
    best = max((_scored(one, reply) for one in versions), key=lambda one: one.merit)
    return best if (best.score or 0) >= MIN_SCORE else best._replace(flaw="the reader disagrees")
