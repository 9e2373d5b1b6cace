"""The work on one document or record: what to ask next, and which questions to keep.

What is kept does not depend on how the requests are batched, or with whose.
"""

from bisect import bisect_left
from collections import Counter, deque
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from ..backends.base import Backend
from ..checks.duplicates import DuplicateFilter, IdeaFilter
from ..inputs.passages import passages
from ..kinds import KINDS
from ..records import Block, Document, Item, Passage, Record, Request, Statement
from ..text.questions import question_type
from .ideas import IdeaRanker, idea_count
from .mixing import KindMix
from .options import AskOptions
from .spreading import Spreader
from .topics import on_topic, topics

# The selector gives up after so many sentences for each question, and so many more.
_TRIES, _CHAT_TRIES = (10, 30), (4, 10)
# Records come by the million. Trying all their sentences is slower, and gains next to nothing.
_BREADTH_IN_A_RECORD = 3
_VARIETY = 0.2


class Pick(NamedTuple):
    request: Request
    item: Item

    @property
    def position(self) -> tuple[int, int]:
        """Sorts a document's questions in its order."""
        return self.request.position, self.item.answer[0] if self.item.answer else 0


def _given_request(record: Record, options: AskOptions, heading: str = "") -> Request:
    """Ask for the record's answer, or about its sentence."""
    passage = Passage(record.context, *record.sentence_span())
    statement = Statement(passage, Block(record.context), heading)
    wishes: dict[str, Any] = {
        "seed": options.seed,
        "kind": options.kinds[0],
        "level": options.level,
    }
    return Request(record.place, statement, record.answer_span, True, position=-1, **wishes)


class RecordSelector:
    """Asks one question about a record, and keeps it."""

    def __init__(self, record: Record, options: AskOptions) -> None:
        self._waiting = [_given_request(record, options)]
        self.picks: list[Pick] = []
        self.notes = list(filter(None, [record.mismatch()]))

    def wanted(self, most: int) -> list[Request]:
        return self._waiting[:most]

    def take(self, items: list[Item]) -> None:
        self.picks = [Pick(self._waiting.pop(), items[0])]


class QuestionSelector:
    """Keeps the best distinct N of a document's questions, or all that are worth asking."""

    def __init__(self, document: Document, options: AskOptions, backend: Backend) -> None:
        self._document, self._options, self._backend = document, options, backend
        self._statements, self.notes = passages(document)
        self.picks: list[Pick] = []
        """A pick that is here stays, so it can be shown at once."""
        self._duplicates = IdeaFilter() if backend.is_chat_model else DuplicateFilter()
        self._mix = KindMix(options.kinds, options.seed)
        self._types, self._tried, self._n = Counter[str](), 0, options.n or 0
        self._found: list[Pick] = []
        self._spare: list[Pick] = []
        self._waiting: deque[tuple[Request, bool]] = deque()
        """Each request, and whether it is the last of a group that competes for one question."""
        self._candidates = list(range(len(self._statements)))
        """The indices of the statements that may be asked about."""
        if options.about and self._statements:
            self._candidates = on_topic(self._statements, options.about)
            if not self._candidates:
                self.notes.append(f"nothing to ask, as no sentence is about {options.about!r}")
        if (given := document.given) and given.answer_span:
            self._ask_for_given_answer(given)
            return
        self.notes += filter(None, [given.mismatch() if given else None])
        if not self._n and backend.is_chat_model:
            self._n = idea_count([self._statements[index] for index in self._candidates])
        self._queue([] if self._n else [[number] for number in range(len(self._candidates))])
        self._next_round()

    def wanted(self, most: int) -> list[Request]:
        """Return the next requests, or none when it is done. `take` their items in this order."""
        return [request for request, _ in islice(self._waiting, most)]

    def take(self, items: list[Item]) -> None:
        request, ends_group = self._waiting.popleft()
        self._found += [Pick(request, item) for item in items]
        self._tried += not request.is_required
        if ends_group:
            one_only, before = KINDS[request.kind].one_per_sentence, len(self.picks)
            rest = self._keep(self._found, 1 if self._n or one_only else len(self._found))
            self._spare += [] if one_only else rest
            self._found = []
            if len(self.picks) == before:
                self._mix.give_back(request.kind, request.variant)
        self._next_round()

    def _ask_for_given_answer(self, record: Record) -> None:
        """The answer gets the first question, and any others are chosen as usual."""
        request = _given_request(record, self._options, self._document.title)
        if KINDS[request.kind].one_per_sentence:
            sentences, asked = [s.passage.sentence for s in self._statements], request.passage
            self._candidates = [n for n in self._candidates if sentences[n] not in asked.sentence]
        self.notes.clear()
        self._waiting.append((request, True))

    @cached_property
    def _planner(self) -> Spreader | IdeaRanker:
        """It numbers the candidates from 0."""
        statements, options = [self._statements[n] for n in self._candidates], self._options
        if self._backend.is_chat_model:
            return IdeaRanker(statements, self._n, options.seed, topics(options.about))
        return Spreader(statements, self._n, options.seed)

    def _queue(self, groups: list[list[int]]) -> None:
        document, statements, options = self._document, self._statements, self._options
        terms = [self._planner.term(group[0]) if self._n else "" for group in groups]
        title = next((one.heading for one in statements[:1]), "")
        for group, term, (kind, variant) in zip(groups, terms, self._mix.deal(terms), strict=True):
            for index in map(self._candidates.__getitem__, group):
                request = Request(
                    document.place,
                    statements[index],
                    neighbours=statements,
                    position=index,
                    seed=options.seed,
                    kind=kind,
                    variant=variant,
                    term=term,
                    level=options.level,
                    title=title,
                    is_taken=self._duplicates.has_key,
                )
                self._waiting.append((request, index == self._candidates[group[-1]]))

    def _next_round(self) -> None:
        """Once a round is over, try more sentences for the missing questions, or else finish."""
        if self._waiting:
            return
        n, breadth, given = self._n, self._backend.breadth, self._document.given
        breadth = min(breadth, _BREADTH_IN_A_RECORD) if self._document.is_whole_record else breadth
        picked = (pick.request.position for pick in self.picks if not pick.request.is_required)
        answered = [bisect_left(self._candidates, position) for position in picked]
        # No other answer takes the place of a given one that could not be used.
        missing = n - len(answered) - bool(given and given.answer_span)
        each, more = _CHAT_TRIES if self._backend.is_chat_model else _TRIES
        if missing > 0 and self._tried < (each * n + more) * breadth:
            self._queue(self._planner.next_round(answered, missing, breadth))
        if not self._waiting:
            self._keep(self._spare, missing)
            self.notes += filter(None, [self._shortfall()])

    def _appeal(self, pick: Pick) -> float:
        """Readers are surest of names and dates, so their score alone would give little else."""
        asks = question_type(pick.item.question)
        overuse = 0 if asks == "what" else self._types[asks] / (len(self.picks) + 1)
        return pick.item.merit + _VARIETY * ((asks in ("why", "how")) - overuse)

    def _keep(self, found: list[Pick], most: int) -> list[Pick]:
        """Keep the best picks that repeat no earlier one, and return those left untried."""
        ranked, goal = deque(sorted(found, key=self._appeal, reverse=True)), len(self.picks) + most
        while ranked and len(self.picks) < goal:
            request, item = pick = ranked.popleft()
            # "True" is the key of many items, and says nothing of what one is about.
            key = item.answer_text if len(KINDS[request.kind].variants) == 1 else None
            if self._duplicates.admit(item.question, key):
                self.picks.append(pick)
                self._types[question_type(item.question)] += 1
        return list(ranked)

    def _shortfall(self) -> str | None:
        """Say why there are too few questions, unless a note already does."""
        n, count, (kind, *others) = self._options.n, len(self.picks), self._options.kinds
        among = "" if others else KINDS[kind].also_needs
        if 0 < self._tried < len(self._candidates):
            among += f" in the {self._tried} sentences that were tried"
        if not count and (self._candidates or not self.notes):
            return f"nothing to ask, as no question passed the checks{among}"
        if n and 0 < count < n:
            return f"only {count} of {n} questions; {self._backend.why_few}{among}"
        return None
