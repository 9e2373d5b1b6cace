"""The one task that runs the model, on batches made of all clients' sentences."""

import asyncio
import logging
from collections import deque
from collections.abc import AsyncGenerator, Iterator, Sequence
from itertools import count
from typing import Any

from ..formats.documents.blocks import Document
from ..pipeline.generator import QuestionGenerator, finished
from ..pipeline.job import Job, Wish

logger = logging.getLogger(__name__)

Event = dict[str, Any]
# A lone client gets this share of a full batch: about as fast, and its first questions come sooner.
_LEAST_SHARE = 0.25


class _Client:
    def __init__(self, documents: Sequence[Document], wish: Wish) -> None:
        self.wish, self.waiting = wish, deque(enumerate(documents))
        self.jobs: dict[int, Job] = {}
        self.events: asyncio.Queue[Event] = asyncio.Queue()
        self._numbers, self._sent = count(1), dict[int, int]()

    def start_jobs(self, generator: QuestionGenerator, share: int) -> None:
        room = share - sum(len(job.wanted(share)) for job in self.jobs.values())
        while room > 0 and self.waiting:
            number, document = self.waiting.popleft()
            self.jobs[number] = generator.start(document, self.wish)
            room -= max(1, len(self.jobs[number].wanted(share)))

    def news(self) -> Iterator[Event]:
        for number, job in list(self.jobs.items()):
            for pick in job.picks[self._sent.get(number, 0) :]:
                question = finished(job, pick, next(self._numbers)).as_json()
                yield {
                    "type": "question",
                    "position": [number, *pick.position],
                    "question": question,
                }
            self._sent[number] = len(job.picks)
            if job.is_done:
                del self.jobs[number]
                yield from (
                    {"type": "note", "text": f"{job.document.place}: {note}"}
                    for note in job.notes()
                )
        if not self.jobs and not self.waiting:
            yield {"type": "done"}


class Worker:
    def __init__(self, generator: QuestionGenerator) -> None:
        self._generator = generator
        self._clients: list[_Client] = []
        self._task: asyncio.Task[None] | None = None

    async def events(
        self, documents: Sequence[Document], wish: Wish
    ) -> AsyncGenerator[Event, None]:
        """Ends with "done" or "error". Closing it stops the work after the present batch."""
        client = _Client(documents, wish)
        self._clients.append(client)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run())
        try:
            while True:
                yield (event := await client.events.get())
                if event["type"] in ("done", "error"):
                    return
        finally:
            self._remove(client)

    def _remove(self, client: _Client) -> None:
        self._clients = [other for other in self._clients if other is not client]

    def _step(self, clients: list[_Client]) -> list[list[Event]]:
        at_once = self._generator.asker.at_once
        share = max(1, min(at_once // len(clients), int(at_once * _LEAST_SHARE)))
        for client in clients:
            client.start_jobs(self._generator, share)
        self._generator.advance([job for client in clients for job in client.jobs.values()], share)
        return [list(client.news()) for client in clients]

    async def _run(self) -> None:
        while clients := list(self._clients):
            try:
                news = await asyncio.to_thread(self._step, clients)
            except Exception as error:  # The server goes on, and no client waits for ever.
                logger.exception("a batch failed")
                news = [[{"type": "error", "text": f"the model failed: {error}"}]] * len(clients)
            for client, events in zip(clients, news, strict=True):
                for event in events:
                    client.events.put_nowait(event)
                    if event["type"] in ("done", "error"):
                        self._remove(client)
            self._clients = self._clients[1:] + self._clients[:1]  # The first fills a batch first.
