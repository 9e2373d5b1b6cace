"""Runs the asking loop for all clients at once, so that their sentences share batches."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Iterator
from itertools import count
from typing import Any

from ..asking.loop import Job, run_batch

logger = logging.getLogger(__name__)

Event = dict[str, Any]
# One client gets at most this share of a batch, which is about as fast and shows results sooner.
_LARGEST_SHARE = 0.25


def _events(job: Job, numbers: Iterator[int]) -> Iterator[Event]:
    for position, value in job.new_results():
        if isinstance(value, str):
            yield {"type": "note", "text": value}
        else:
            question = value.numbered(next(numbers)).as_json()
            yield {"type": "question", "position": position, "question": question}
    if job.is_done:
        yield {"type": "done"}


class Worker:
    def __init__(self) -> None:
        self._clients: dict[Job, tuple[asyncio.Queue[Event], Iterator[int]]] = {}
        self._task: asyncio.Task[None] | None = None

    async def events(self, job: Job) -> AsyncGenerator[Event, None]:
        """Yield events up to "done" or "error". Closing this stops the job after its batch."""
        queue, _ = self._clients[job] = asyncio.Queue(), count(1)
        if self._task is None or self._task.done():
            self._task = asyncio.create_task(self._run())
        try:
            while (event := await queue.get())["type"] not in ("done", "error"):
                yield event
            yield event
        finally:
            self._clients.pop(job, None)

    def _step(self, numbers: dict[Job, Iterator[int]], share: int) -> dict[Job, list[Event]]:
        """Run one batch. If it fails, run each job alone, so that only its cause gets the error."""
        try:
            run_batch(next(iter(numbers)).backend, list(numbers), share)
            return {job: list(_events(job, numbers[job])) for job in numbers}
        except Exception as error:
            if len(numbers) > 1:
                return {job: self._step({job: numbers[job]}, share)[job] for job in numbers}
            logger.exception("a request failed")
            return {
                job: [{"type": "error", "text": f"the model failed: {error}"}] for job in numbers
            }

    async def _run(self) -> None:
        while self._clients:
            # A batch is for one backend. Its clients then go to the back of the line.
            backend = next(iter(self._clients)).backend
            waiting = [job for job in self._clients if job.backend is backend]
            clients, size = {job: self._clients.pop(job) for job in waiting}, backend.batch_size
            self._clients |= clients
            share = max(1, min(size // len(clients), int(size * _LARGEST_SHARE)))
            numbers = {job: counter for job, (_, counter) in clients.items()}
            for job, events in (await asyncio.to_thread(self._step, numbers, share)).items():
                for event in events:
                    clients[job][0].put_nowait(event)
                    if event["type"] in ("done", "error"):
                        self._clients.pop(job, None)
