"""The work on one document or record: what to ask next, and which questions to keep.

What is kept does not depend on how the requests are batched, or with whose.
"""

from collections import Counter, deque
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from ..backends.base import Backend
from ..checks.duplicates import DuplicateFilter
from ..inputs.passages import passages
from ..kinds import KINDS
from ..records import Block, Document, Item, Passage, Record, Request, Statement
from ..text.questions import question_type
from .options import AskOptions
from .spreading import Spreader

# The selector gives up after so many sentences for each question, and so many more.
_TRIES_EACH, _TRIES_MORE = 10, 30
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


def _given_request(record: Record, heading: str = "") -> Request:
    """Ask for the record's answer, or about its sentence."""
    passage = Passage(record.context, *record.sentence_span())
    statement = Statement(passage, Block(record.context), heading)
    return Request(record.place, statement, record.answer_span, is_required=True)


class RecordSelector:
    """Asks one question about a record, and keeps it."""

    def __init__(self, record: Record) -> None:
        self._waiting = [_given_request(record)]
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
        self._kind = KINDS[options.kind]
        self._statements, self.notes = passages(document)
        self.picks: list[Pick] = []
        """A pick that is here stays, so it can be shown at once."""
        self._duplicates, self._types = DuplicateFilter(), Counter[str]()
        self._found: list[Pick] = []
        self._spare: list[Pick] = []
        self._tried = 0
        self._waiting: deque[tuple[Request, bool]] = deque()
        """Each request, and whether it is the last of a group that competes for one question."""
        if (given := document.given) and given.answer_span:
            self._ask_for_given_answer(given)
        else:
            self.notes += filter(None, [given.mismatch() if given else None])
            self._queue([] if options.n else [[n] for n in range(len(self._statements))])
            self._next_round()

    def wanted(self, most: int) -> list[Request]:
        """Return the next requests, or none when it is done. `take` their items in this order."""
        return [request for request, _ in islice(self._waiting, most)]

    def take(self, items: list[Item]) -> None:
        request, ends_group = self._waiting.popleft()
        self._found += [Pick(request, item) for item in items]
        self._tried += not request.is_required
        if ends_group:
            one_only = self._options.n or self._kind.one_per_sentence
            rest = self._keep(self._found, 1 if one_only else len(self._found))
            self._spare += [] if self._kind.one_per_sentence else rest
            self._found = []
        self._next_round()

    def _ask_for_given_answer(self, record: Record) -> None:
        """The answer gets the first question, and any others are chosen as usual."""
        request = _given_request(record, self._document.title)
        if self._kind.one_per_sentence:
            asked = request.passage.sentence
            self._statements = [s for s in self._statements if s.passage.sentence not in asked]
        self.notes.clear()
        self._waiting.append(
            (
                request._replace(neighbours=self._statements, position=-1, seed=self._options.seed),
                True,
            )
        )

    @cached_property
    def _spreader(self) -> Spreader:
        return Spreader(self._statements, self._options.n or 1, self._options.seed)

    def _queue(self, groups: list[list[int]]) -> None:
        place, statements, seed = self._document.place, self._statements, self._options.seed
        self._waiting += (
            (Request(place, statements[n], None, False, statements, n, seed), n == group[-1])
            for group in groups
            for n in group
        )

    def _next_round(self) -> None:
        """Once a round is over, try more sentences for the missing questions, or else finish."""
        if self._waiting:
            return
        n, breadth = self._options.n or 0, self._backend.breadth
        breadth = min(breadth, _BREADTH_IN_A_RECORD) if self._document.is_chunk else breadth
        # No other answer takes the place of a given one that could not be used.
        given = self._document.given
        answered = [pick.request.position for pick in self.picks if not pick.request.is_required]
        missing = n - len(answered) - bool(given and given.answer_span)
        if missing > 0 and self._tried < (_TRIES_EACH * n + _TRIES_MORE) * breadth:
            self._queue(self._spreader.next_round(answered, missing, breadth))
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
            _, item = pick = ranked.popleft()
            if self._duplicates.admit(item.question, item.answer_text):
                self.picks.append(pick)
                self._types[question_type(item.question)] += 1
        return list(ranked)

    def _shortfall(self) -> str | None:
        """Say why there are too few questions, unless a note already does."""
        n, count, among = self._options.n, len(self.picks), self._kind.also_needs
        if 0 < self._tried < len(self._statements):
            among += f" in the {self._tried} sentences that were tried"
        if not count and (self._statements or not self.notes):
            return f"nothing to ask, as no question passed the checks{among}"
        if n and 0 < count < n:
            return f"only {count} of {n} questions; {self._backend.why_few}{among}"
        return None
