"""The one task that runs the model, on batches made of all clients' sentences."""

import asyncio
import logging
from collections import Counter, deque
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import Any, cast

from ..asking.generator import QuestionGenerator, finished
from ..asking.job import Job, Wish
from ..inputs.reading import Input
from ..records import Document, Question, Record

logger = logging.getLogger(__name__)

Event = dict[str, Any]
# Of a batch, for one client: about as fast as all of it, and its first questions come sooner.
_LARGEST_SHARE = 0.25


def _asked(question: Question, *position: int) -> Event:
    return {"type": "question", "position": position, "question": question.as_json()}


class Client:
    """One request's work. Making it cuts up the first document, which may take a while."""

    def __init__(self, generator: QuestionGenerator, inputs: Sequence[Input], wish: Wish) -> None:
        self._generator, self._wish, self._waiting = generator, wish, deque(enumerate(inputs))
        self.jobs: dict[int, Job] = {}
        self._numbers, self._sent = count(1), Counter[int]()
        self._start_jobs(1)

    def _start_jobs(self, share: int) -> None:
        room = share - sum(len(job.wanted(share)) for job in self.jobs.values())
        while room > 0 and self._waiting and isinstance(document := self._waiting[0][1], Document):
            job = Job(document, self._wish, self._generator.asker)
            self.jobs[self._waiting.popleft()[0]] = job
            room -= max(1, len(job.wanted(share)))

    def begin_batch(self, share: int) -> Iterator[Event]:
        """Records get their one question each here, and documents in the shared batch."""
        self._start_jobs(share)
        if self._waiting and isinstance(self._waiting[0][1], Record):
            taken = [self._waiting.popleft() for _ in range(min(share, len(self._waiting)))]
            questions = self._generator.ask_chunk([one for _, one in taken], self._wish)
            for (n, _), one in zip(taken, cast(list[Question], questions), strict=True):
                yield _asked(one.numbered(n + 1), n, 0, 0)

    def end_batch(self) -> Iterator[Event]:
        for number, job in list(self.jobs.items()):
            for pick in job.picks[self._sent[number] :]:
                one = finished(job.document, job.statements[pick.statement], pick.item)
                yield _asked(one.numbered(next(self._numbers)), number, *pick.position)
            self._sent[number] = len(job.picks)
            if job.is_done:
                del self.jobs[number]
                for note in job.notes():
                    yield {"type": "note", "text": f"{job.document.place}: {note}"}
        if not self.jobs and not self._waiting:
            yield {"type": "done"}


def _has_ended(events: list[Event]) -> bool:
    return bool(events) and events[-1]["type"] in ("done", "error")


def _for_each(
    news: dict[Client, list[Event]], work: Callable[[Client], Iterable[Event] | None]
) -> None:
    """A failure ends one client's reply, and the others go on."""
    for client, events in news.items():
        try:
            events += () if _has_ended(events) else work(client) or ()
        except Exception as error:
            logger.exception("a request failed")
            events.append({"type": "error", "text": f"the model failed: {error}"})


class Worker:
    def __init__(self, generator: QuestionGenerator) -> None:
        self._generator = generator
        self._queues: dict[Client, asyncio.Queue[Event]] = {}
        self._task: asyncio.Task[None] | None = None

    async def events(self, client: Client) -> AsyncGenerator[Event, None]:
        """Ends with "done" or "error". Closing it stops the work after the present batch."""
        queue = self._queues[client] = asyncio.Queue()
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run())
        try:
            while True:
                yield (event := await queue.get())
                if _has_ended([event]):
                    return
        finally:
            self._queues.pop(client, None)

    def _step(self, news: dict[Client, list[Event]]) -> None:
        at_once = self._generator.asker.at_once
        share = max(1, min(at_once // len(news), int(at_once * _LARGEST_SHARE)))
        _for_each(news, lambda client: client.begin_batch(share))
        try:
            self._generator.advance([job for one in news for job in one.jobs.values()], share)
        except Exception:  # Whose sentence it was shows only when each is run alone.
            _for_each(news, lambda client: self._generator.advance(client.jobs.values(), share))
        _for_each(news, Client.end_batch)

    async def _run(self) -> None:
        while self._queues:
            news: dict[Client, list[Event]] = {client: [] for client in self._queues}
            await asyncio.to_thread(self._step, news)
            for client, events in news.items():
                if client in self._queues:
                    for event in events:
                        self._queues[client].put_nowait(event)
                    if _has_ended(events):
                        del self._queues[client]
