"""The work on one document: which sentences to try next, and which of their questions to keep.

What it keeps does not depend on how its sentences are batched, or with whose.
"""

from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, islice
from random import Random
from typing import NamedTuple

from ..backends.base import Asker, Item
from ..checks.rules import Distinct
from ..errors import QGError
from ..inputs.documents.pages import Pages
from ..inputs.fields import Schema
from ..inputs.passages import passages
from ..inputs.reading import ReadOptions
from ..records import Document
from ..text.prompts import question_kind
from .salience import salience

_ALSO_NEEDED = {
    "short": "",
    "choice": " and had three fair wrong choices",
    "cloze": " and made a fair blank",
}
KINDS = ("short", "choice", "cloze")
MAX_SAMPLES = 200
# Rounds in which a part of the document may try for a question of its own.
_ROUNDS = 3
# Sentences to try before giving up: so many for each question, and so many more.
_TRIES_EACH, _TRIES_MORE = 10, 30
# Records come by the million. Trying all their sentences is slower, and gains next to nothing.
_BREADTH_IN_A_RECORD = 3
_JITTER, _VARIETY = 0.25, 0.2


@dataclass(frozen=True)
class Wish:
    n: int | None = None
    kind: str = "short"
    seed: int = 0
    samples: int | None = None

    def __post_init__(self) -> None:
        if self.n is not None and self.n < 1:
            raise QGError(f"the number of questions must be at least 1, not {self.n}")
        if self.samples is not None and not 1 <= self.samples <= MAX_SAMPLES:
            raise QGError(f"the samples must be from 1 to {MAX_SAMPLES}, not {self.samples}")
        if self.samples and (self.n or self.kind != "short"):
            raise QGError("samples are unchecked questions, so leave out -n and --kind")
        if self.kind not in KINDS:
            raise QGError(f"no kind {self.kind!r}; there are {', '.join(KINDS)}")

    @property
    def is_selective(self) -> bool:
        """Whether a record must be taken as a document, as one question for each will not do."""
        return bool(self.n or self.samples) or self.kind != "short"

    def reading(
        self, pages: str | None, lines: bool = False, text_field: str | None = None
    ) -> ReadOptions:
        return ReadOptions(
            lines,
            self.is_selective,
            bool(self.samples),
            Pages.parse(pages),
            Schema(text_field=text_field),
        )


class Pick(NamedTuple):
    statement: int
    item: Item

    @property
    def position(self) -> tuple[int, int]:
        return self.statement, self.item.answer[0] if self.item.answer else 0


class Job:
    def __init__(self, document: Document, wish: Wish, asker: Asker) -> None:
        self.document, self.wish, self._asker = document, wish, asker
        self.statements, self._notes = passages(document)
        self.picks: list[Pick] = []
        """One that is here stays, so it can be shown at once."""
        self._distinct, self._kinds = Distinct(), Counter[str]()
        self._spare: list[Pick] = []
        self._tried, self._found = 0, list[Pick]()
        every = [[index] for index in range(len(self.statements))]
        self._rounds = self._plan(wish.n) if wish.n else iter([every])
        self._waiting: deque[tuple[int, bool]] = deque()
        self._next_round()

    @property
    def is_done(self) -> bool:
        return not self._waiting

    def wanted(self, most: int) -> list[int]:
        """The next statements to ask about. `take` their questions in this order."""
        return [index for index, _ in islice(self._waiting, most)]

    def take(self, items: list[Item]) -> None:
        index, ends_group = self._waiting.popleft()
        self._found += [Pick(index, item) for item in items]
        self._tried += 1
        if ends_group:
            one_only = self.wish.n or self.wish.kind == "cloze"
            self._spare += self._keep(self._found, 1 if one_only else len(self._found))
            self._found = []
        if not self._waiting:
            self._next_round()

    def _next_round(self) -> None:
        for group in next(self._rounds, []):
            self._waiting += ((index, index == group[-1]) for index in group)

    def _appeal(self, pick: Pick) -> float:
        """Readers are surest of names and dates, so their score alone would give little else."""
        kind = question_kind(pick.item.question)
        overuse = 0 if kind == "what" else self._kinds[kind] / (len(self.picks) + 1)
        return pick.item.merit + _VARIETY * ((kind in ("why", "how")) - overuse)

    def _keep(self, found: list[Pick], most: int) -> list[Pick]:
        """The best that repeat no earlier one. Gives those that there was no room for."""
        ranked, goal = deque(sorted(found, key=self._appeal, reverse=True)), len(self.picks) + most
        while ranked and len(self.picks) < goal:
            index, item = pick = ranked.popleft()
            answer = item.answer and self.statements[index].passage.paragraph[slice(*item.answer)]
            if self._distinct.admit(item.question, answer):
                self.picks.append(pick)
                self._kinds[question_kind(item.question)] += 1
        # A second blank in one sentence would be given away by the first.
        return [] if self.wish.kind == "cloze" or not self.wish.n else list(ranked)

    def _plan(self, n: int) -> Iterator[list[list[int]]]:
        """Rounds of groups of statements. Each group is for one question."""
        lengths = [one.passage.end - one.passage.start for one in self.statements]
        total, random = sum(lengths), Random(self.wish.seed)
        part_of = [
            (end - size // 2 - 1) * n // total
            for end, size in zip(accumulate(lengths), lengths, strict=True)
        ]
        worth = [score + _JITTER * random.random() for score in salience(self.statements)]
        untried: dict[int, list[int]] = {part: [] for part in part_of}
        for index in sorted(range(len(worth)), key=worth.__getitem__):
            untried[part_of[index]].append(index)
        breadth, rounds = self._asker.breadth, Counter[int]()
        if self.document.is_chunk:
            breadth = min(breadth, _BREADTH_IN_A_RECORD)
        while len(self.picks) < n and self._tried < (_TRIES_EACH * n + _TRIES_MORE) * breadth:
            filled = Counter(part_of[pick.statement] for pick in self.picks)

            def claim(part: int, filled: Counter[int] = filled) -> tuple[bool, int, float]:
                is_owed = not filled[part] and rounds[part] < _ROUNDS
                return not is_owed, rounds[part], -worth[untried[part][-1]]

            open_parts = sorted((part for part in untried if untried[part]), key=claim)
            if not (parts := sorted(open_parts[: n - len(self.picks)])):
                break
            rounds.update(parts)
            yield [[untried[p].pop() for _ in range(min(breadth, len(untried[p])))] for p in parts]
        self._keep(self._spare, n - len(self.picks))

    def notes(self) -> list[str]:
        """Once it is done: what could not be read, and why there are too few questions."""
        return [*self._notes, *filter(None, [self._shortfall()])]

    def _shortfall(self) -> str | None:
        if not self.statements:
            return None
        n, count, among = self.wish.n, len(self.picks), _ALSO_NEEDED[self.wish.kind]
        if self._tried < len(self.statements):
            among += f" in the {self._tried} sentences that were tried"
        if not count:
            return f"nothing to ask, as no question passed the checks{among}"
        if n and count < n:
            return f"only {count} of {n} questions; {self._asker.why_few}{among}"
        return None
