"""Questions from a pretrained model: it writes more than are needed, and a reader checks each."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import ClassVar, NamedTuple

from ..checks.rules import flaw
from ..kinds.distractors.chooser import Chooser
from ..nets.storage import Stored
from ..pretrained.names import NameFinder
from ..pretrained.reader import Reader, Reading
from ..pretrained.settings import BEAM
from ..pretrained.writer import Proposal, Writer
from ..search.devices import choose_device
from ..search.settings import SearchSettings
from ..text.answers import overlap_f1
from ..text.prompts import MAX_SENTENCE, asked_span, seen_span
from ..text.reading import Passage, report_cut_text
from ..text.sentences import Span
from .base import Draws, Item, Request

MIN_SCORE = 0.85
# For each piece. The writer is less sure of a question that has come out garbled.
_LEAST_LOG_PROB, _FLUENCY_WEIGHT = -1.1, 0.25
_ANSWERS_A_SENTENCE = 3
_SAME_ANSWER = 0.5
# In characters. The reader sees a longer paragraph only around the sentence.
_WHOLE_PARAGRAPH = 2600
_NEARBY = 200
# Left alone, the model picks names and dates. These show where it may find a reason or a means.
_CUES = {
    "why": re.compile(r"(?i)\b(?:because|due to|owing to|so that|in order to|as a result of)\b"),
    "how": re.compile(r"(?i)\bby (?:means of|\w+ing)\b"),
}


class Candidate(NamedTuple):
    row: int
    """Of its request."""
    item: Item
    flaw: str | None


def _apart(proposals: Iterable[Proposal]) -> list[Proposal]:
    """The first of each set that overlap."""
    kept: list[Proposal] = []
    for proposal in proposals:
        start, end = proposal.answer
        if all(end <= other.answer[0] or other.answer[1] <= start for other in kept):
            kept.append(proposal)
    return kept


class CheckingAsker:
    at_once: ClassVar = 32
    finds_answers: ClassVar = True
    breadth, takes_answers = 1, True
    why_few = "no more passed the reader's check"

    def __init__(self, writer: Writer, reader: Reader, finder: NameFinder) -> None:
        self.writer, self.reader, self.finder = writer, reader, finder
        self.choices = Chooser(writer, reader, finder).choices

    @classmethod
    def load(cls, stored: Stored, beam: int | None, device: str, int8: bool) -> "CheckingAsker":
        place, settings = choose_device(device), SearchSettings(BEAM if beam is None else beam)
        writer = Writer(stored, settings.beam, place, int8)
        return cls(writer, Reader(place, int8), NameFinder(place, int8))

    def one_each(self, requests: Sequence[Request]) -> list[Item]:
        """Where no answer is given, the answer is the reader's, if it finds one."""
        _report_cuts(requests)
        asked = list(
            dict.fromkeys((r.passage, r.answer) for r in requests if r.passage.sentence.strip())
        )
        items = [
            Item(written.text, 0, self._context(*pair), pair[1])
            for pair, written in zip(asked, self.writer.questions(asked), strict=True)
        ]
        passages = [passage for passage, _ in asked]
        scored = map(_scored, passages, items, self._read(passages, items))
        found = dict(zip(asked, scored, strict=True))
        return [found.get((r.passage, r.answer), Item("", 0, (0, 0))) for r in requests]

    def worth_asking(self, requests: Sequence[Request]) -> list[list[Item]]:
        sound = [candidate for candidate in self.candidates(requests) if not candidate.flaw]
        passages = [requests[candidate.row].passage for candidate in sound]
        readings = self._read(passages, [candidate.item for candidate in sound])
        kept: list[list[Item]] = [[] for _ in requests]
        for (row, item, _), passage, reading in zip(sound, passages, readings, strict=True):
            versions = (_scored(passage, one, reading) for one in _trims(passage, item, reading))
            item = max(versions, key=lambda one: one.merit)
            if (item.score or 0) >= MIN_SCORE:
                kept[row].append(item)
        return [sorted(items, key=lambda item: item.answer or ()) for items in kept]

    def sampled(self, draws: Sequence[Draws]) -> list[list[Item]]:
        _report_cuts(dict.fromkeys(request for one in draws for request in one.requests))
        asked = [([request.passage for request in one.requests], one.seed) for one in draws]
        return [
            [
                Item(draft.text, draft.log_prob, self._context(passage, None))
                for passage, draft in zip(passages, drafts, strict=True)
            ]
            for (passages, _), drafts in zip(asked, self.writer.samples(asked), strict=True)
        ]

    def candidates(self, requests: Sequence[Request]) -> Iterator[Candidate]:
        """Before the reader has seen them."""
        _report_cuts(requests)
        passages = [request.passage for request in requests]
        proposed = [
            (row, one) for row, listed in enumerate(self._propose(passages)) for one in listed
        ]
        asked = [(passages[row], proposal.answer) for row, proposal in proposed]
        openings = [one.kind.capitalize() * (one.kind in _CUES) for _, one in proposed]
        for (row, _), (passage, answer), written in zip(
            proposed, asked, self.writer.questions(asked, openings), strict=True
        ):
            text, log_prob = written
            item = Item(text, _FLUENCY_WEIGHT * log_prob, self._context(passage, answer), answer)
            found = flaw(text, passage.paragraph[slice(*answer)])
            yield Candidate(row, item, "is garbled" if log_prob < _LEAST_LOG_PROB else found)

    def _context(self, passage: Passage, answer: Span | None) -> Span:
        """The most of the paragraph that the reader can take."""
        text, sentence = passage.paragraph, asked_span(passage, answer)
        around = answer or (sentence[0], sentence[0])
        nearby = max(sentence[0], around[0] - _NEARBY), min(sentence[1], around[1] + _NEARBY)
        spans = [(0, len(text))] * (len(text) <= _WHOLE_PARAGRAPH) + [
            seen_span(passage, answer),
            sentence,
        ]
        return next((span for span in spans if self.reader.can_take(text[slice(*span)])), nearby)

    def _propose(self, passages: Sequence[Passage]) -> list[list[Proposal]]:
        proposals = [
            _apart(listed)[:_ANSWERS_A_SENTENCE] for listed in self.writer.answers(passages)
        ]
        for kind, cue in _CUES.items():
            rows = [
                row
                for row, passage in enumerate(passages)
                if cue.search(passage.sentence) and all(one.kind != kind for one in proposals[row])
            ]
            for row, listed in zip(
                rows, self.writer.answers([passages[r] for r in rows], kind), strict=True
            ):
                proposals[row] += listed[:1]
        return proposals

    def _read(self, passages: Sequence[Passage], items: Sequence[Item]) -> list[Reading]:
        pairs = [
            (item.question, passage.paragraph[slice(*item.context)])
            for passage, item in zip(passages, items, strict=True)
        ]
        return self.reader.read(pairs)


def _trims(passage: Passage, item: Item, reading: Reading) -> Iterator[Item]:
    """The pair, and the same with the reader's ends to its answer, which are often better."""
    yield item
    if not reading.answer or not item.answer:
        return
    start, end = (place + item.context[0] for place in reading.answer)
    ours, theirs = passage.paragraph[slice(*item.answer)], passage.paragraph[start:end]
    is_here = passage.start <= start < item.answer[1] and item.answer[0] < end <= passage.end
    if is_here and overlap_f1(ours, theirs) >= _SAME_ANSWER and not flaw(item.question, theirs):
        yield item._replace(answer=(start, end))


def _scored(passage: Passage, item: Item, reading: Reading) -> Item:
    answer, shift = item.answer, item.context[0]
    if answer is None and reading.answer:
        answer = reading.answer[0] + shift, reading.answer[1] + shift
    score = reading.agreement(passage.paragraph[slice(*answer)]) if answer else 0.0
    return item._replace(answer=answer, score=round(score, 4), merit=item.merit + score)


def _report_cuts(requests: Iterable[Request]) -> None:
    for place, passage, answer in requests:
        start, end = asked_span(passage, answer)
        if passage.start < start or end < passage.end:
            report_cut_text(place, f"{MAX_SENTENCE} characters", passage.sentence)
