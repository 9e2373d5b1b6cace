"""An adapter on a pretrained model, such as `t5`, which picks answers and asks for them."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from ..checks.checker import ReaderChecker
from ..checks.rules import GARBLED
from ..languages import ENGLISH
from ..pretrained.prompts import MAX_SENTENCE, asked_span
from ..pretrained.settings import BEAM
from ..records import Item, Passage, Request
from ..text.reading import report_cut_text
from .base import Backend, Draws, Model

if TYPE_CHECKING:
    from ..pretrained.writer import Proposal

# This is a mean for each piece. The writer is less sure of a question that has come out garbled.
_LEAST_LOG_PROB = -1.1
_FLUENCY_WEIGHT = 0.25
_ANSWERS_A_SENTENCE = 3


def _without_overlaps(proposals: Iterable["Proposal"]) -> list["Proposal"]:
    kept: list[Proposal] = []
    for proposal in proposals:
        start, end = proposal.answer
        if all(end <= other.answer[0] or other.answer[1] <= start for other in kept):
            kept.append(proposal)
    return kept


def _report_cuts(requests: Iterable[Request]) -> None:
    for place, passage, answer in dict.fromkeys((r.place, r.passage, r.answer) for r in requests):
        start, end = asked_span(passage, answer)
        if passage.start < start or end < passage.end:
            report_cut_text(place, f"{MAX_SENTENCE} characters", passage.sentence)


class AdapterBackend(Backend):
    takes_answers = finds_answers = can_sample = True
    why_few = "no more passed the reader's check"
    checker: ReaderChecker

    @classmethod
    def accepts(cls, model: Model) -> bool:
        return model.stored.is_adapter

    def load(self) -> None:
        from ..checks.reader import Reader
        from ..pretrained.writer import Writer
        from ..search.devices import choose_device
        from ..search.settings import SearchSettings

        model, device = self.model, choose_device(self.model.device or "cpu")
        settings = SearchSettings(BEAM if model.beam is None else model.beam)
        self.writer = Writer(model.stored, settings.beam, device, model.int8)
        self.checker = ReaderChecker(Reader(device, model.int8))

    def write_one_each(self, requests: Sequence[Request]) -> list[Item]:
        _report_cuts(requests)
        wanted = [(request.passage, request.answer) for request in requests]
        asked = [pair for pair in dict.fromkeys(wanted) if pair[0].sentence.strip()]
        written = {p: one.text for p, one in zip(asked, self.writer.questions(asked), strict=True)}
        return [Item(passage, written.get((passage, span), ""), span) for passage, span in wanted]

    def propose(self, requests: Sequence[Request]) -> list[list[Item]]:
        _report_cuts(requests)
        passages = [request.passage for request in requests]
        rows = [(row, one) for row, found in enumerate(self._answers(passages)) for one in found]
        asked = [(passages[row], one.answer) for row, one in rows]
        openings = [
            one.question_type.capitalize() if one.question_type in ENGLISH.answer_cues else ""
            for _, one in rows
        ]
        proposed: list[list[Item]] = [[] for _ in requests]
        written = self.writer.questions(asked, openings)
        for (row, one), (text, log_prob) in zip(rows, written, strict=True):
            flaw = GARBLED if log_prob < _LEAST_LOG_PROB else None
            merit = _FLUENCY_WEIGHT * log_prob
            proposed[row].append(Item(passages[row], text, one.answer, merit, flaw=flaw))
        return proposed

    def _answers(self, passages: Sequence[Passage]) -> list[list["Proposal"]]:
        """Left alone, the model picks names and dates, so cues prompt it for reasons and means."""
        found = self.writer.answers(passages)
        proposals = [_without_overlaps(listed)[:_ANSWERS_A_SENTENCE] for listed in found]
        for wanted, cue in ENGLISH.answer_cues.items():
            rows = [
                row
                for row, passage in enumerate(passages)
                if cue.search(passage.sentence)
                and all(one.question_type != wanted for one in proposals[row])
            ]
            found = self.writer.answers([passages[row] for row in rows], wanted)
            for row, listed in zip(rows, found, strict=True):
                proposals[row] += listed[:1]
        return proposals

    def sample(self, draws: Sequence[Draws]) -> list[list[Item]]:
        _report_cuts(request for one in draws for request in one.requests)
        asked = [([request.passage for request in one.requests], one.seed) for one in draws]
        return [
            [
                self.checker.with_context(Item(passage, one.text, merit=one.log_prob))
                for passage, one in zip(passages, written, strict=True)
            ]
            for (passages, _), written in zip(asked, self.writer.samples(asked), strict=True)
        ]
