"""The one loop that the command, Python and the server share: write, check, shape, keep.

A `Job` is one caller's inputs. `run_batch` moves any number of jobs on by one batch, and each job
then hands over its new results.
"""

import logging
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import NamedTuple

from ..backends.base import Backend
from ..inputs.reading import Input
from ..kinds import DEFAULT_KIND, KINDS
from ..records import Item, Question, Record, Request
from ..text.language import is_english
from .finishing import finished
from .options import AskOptions
from .selector import QuestionSelector, RecordSelector

logger = logging.getLogger(__name__)

Selector = QuestionSelector | RecordSelector


class Result(NamedTuple):
    position: tuple[int, ...]
    """Sorts a job's results in the order of its inputs."""
    value: Question | str
    """A question with no running number yet, or a note for the user."""


class Job:
    """One caller's documents and records, and what is asked of them."""

    def __init__(self, backend: Backend, inputs: Sequence[Input], options: AskOptions) -> None:
        self.backend, self._inputs, self.options = backend, inputs, options
        self._unopened = deque(range(len(inputs)))
        self._open: dict[int, Selector] = {}
        self._handed_over: dict[int, int] = {}

    @property
    def is_done(self) -> bool:
        return not self._open and not self._unopened

    def _selectors(self) -> Iterator[Selector]:
        """Yield those that are at work, and then start others. Cutting up a book takes a while."""
        yield from list(self._open.values())
        while self._unopened:
            one = self._inputs[number := self._unopened.popleft()]
            self._open[number] = (
                RecordSelector(one, self.options)
                if isinstance(one, Record)
                else QuestionSelector(one, self.options, self.backend)
            )
            yield self._open[number]

    def wanted(self, most: int) -> list[tuple[Selector, Request]]:
        """Return the next requests, the earliest inputs' first."""
        return list(islice(((s, r) for s in self._selectors() for r in s.wanted(most)), most))

    def new_results(self) -> Iterator[Result]:
        """Yield the questions kept since the last call, and the notes of each finished input."""
        for number, selector in list(self._open.items()):
            origin = self._inputs[number]
            for pick in selector.picks[self._handed_over.pop(number, 0) :]:
                yield Result((number, *pick.position), finished(origin, *pick))
            if selector.wanted(1):
                self._handed_over[number] = len(selector.picks)
            else:
                del self._open[number]
                yield from (Result((number,), f"{origin.place}: {n}") for n in selector.notes)


def _write_required(backend: Backend, requests: Sequence[Request]) -> list[list[Item]]:
    sample = " ".join(request.passage.paragraph[:200] for request in requests[:50])
    if backend.languages == ("en",) and not is_english(sample):
        logger.warning("%s: not English, so the questions will be poor", requests[0].place)
    if not backend.takes_answers and (given := next((r for r in requests if r.answer), None)):
        logger.warning(
            "%s: this model cannot ask for a given answer; it asked about the sentence", given.place
        )
    return [[item] for item in backend.checker.score(backend.write_one_each(requests))]


def _write_checked(backend: Backend, requests: Sequence[Request]) -> list[list[Item]]:
    proposed = backend.propose(requests)
    checked = iter(backend.checker.check([item for items in proposed for item in items]))
    sound = ([one for one in islice(checked, len(items)) if not one.flaw] for items in proposed)
    return [sorted(items, key=lambda item: item.answer or ()) for items in sound]


def _from_pairs(backend: Backend, requests: Sequence[Request]) -> list[list[Item]]:
    """Have the backend write pairs, check them, and shape them into each request's kind."""
    items: dict[int, list[Item]] = {}
    for is_required, write in ((True, _write_required), (False, _write_checked)):
        if rows := [row for row, one in enumerate(requests) if one.is_required == is_required]:
            items.update(zip(rows, write(backend, [requests[row] for row in rows]), strict=True))
    for name, kind in KINDS.items():
        if rows := [row for row, one in enumerate(requests) if one.kind == name]:
            shaped = kind.shape(backend, [(requests[row], items[row]) for row in rows])
            items.update(zip(rows, shaped, strict=True))
    return [items[row] for row in range(len(requests))]


def _from_chat(backend: Backend, requests: Sequence[Request]) -> list[list[Item]]:
    """Have each request's kind prompt the chat model, which writes one item and marks it."""

    def compose(request: Request) -> list[Item]:
        if not request.passage.sentence.strip():
            return [Item(request.passage, "")]
        item = KINDS[request.kind].compose(backend.engine, request)
        return (
            [item]
            if not item.flaw or (request.is_required and request.kind == DEFAULT_KIND)
            else []
        )

    if backend.engine.requests_at_once == 1:
        return list(map(compose, requests))
    # If one request fails, those in flight are finished, so that their replies are saved.
    with ThreadPoolExecutor(backend.engine.requests_at_once) as pool:
        return list(pool.map(compose, requests))


def run_batch(backend: Backend, jobs: Sequence[Job], most_each: int) -> int:
    """Run one batch with up to so many requests of each job, and return its size."""
    batch = [one for job in jobs for one in job.wanted(most_each)]
    make = _from_chat if backend.is_chat_model else _from_pairs
    made = make(backend, [request for _, request in batch])
    for (selector, _), items in zip(batch, made, strict=True):
        selector.take(items)
    return len(batch)
