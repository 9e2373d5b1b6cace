"""Cuts a stream of inputs into chunks, the unit of batching, of saving and of sharing out.

A model's last digits may depend on what shares a batch. So the cuts depend on the input alone,
and not on the cores, the workers or where an earlier run stopped.
"""

import logging
from collections.abc import Callable, Iterable, Iterator
from itertools import groupby
from typing import Any

from ..backends.base import Backend
from ..errors import QGError
from ..inputs.reading import Input
from ..records import Document, Question, Record, Skipped
from .loop import Job, Result, run_batch
from .options import AskOptions
from .sampling import sampled

logger = logging.getLogger(__name__)

Chunk = list[Input | Skipped]
Outcome = Question | Skipped

_MOST_CHARACTERS = 4_000_000
_CHARACTERS_A_SENTENCE = 150


def _sizes(one: Input | Skipped, options: AskOptions) -> tuple[float, int]:
    """Estimate how many requests an input brings to a batch, and count its characters."""
    if not isinstance(one, Document):
        return 1, len(one.context) if isinstance(one, Record) else 0
    characters = sum(len(block.text) for block in one.body)
    sentences = 1 + characters / _CHARACTERS_A_SENTENCE
    # Documents need further rounds, whose batches would be small in a small chunk.
    return options.samples or min(sentences, options.n or sentences) / 2, characters


def chunks(
    inputs: Iterable[Input | Skipped], options: AskOptions, batch_size: int
) -> Iterator[Chunk]:
    chunk: Chunk = []
    requests = characters = 0.0
    for one in inputs:
        chunk.append(one)
        more_requests, more_characters = _sizes(one, options)
        requests, characters = requests + more_requests, characters + more_characters
        if requests >= batch_size or characters >= _MOST_CHARACTERS:
            yield chunk
            chunk, requests, characters = [], 0, 0
    if chunk:
        yield chunk


def _finish(job: Job, on_progress: Callable[[int], object]) -> Iterator[Question]:
    """Yield the job's questions in order. If its model fails, those that are done come first."""
    results: list[Result] = []
    failure = None
    try:
        while not job.is_done:
            on_progress(run_batch(job.backend, [job], job.backend.batch_size))
            results += job.new_results()
    except QGError as error:
        failure = error
    for _, value in sorted(results, key=lambda result: result.position):
        if isinstance(value, Question):
            yield value
        else:
            logger.warning("%s", value)
    if failure:
        raise failure


def ask_chunk(
    backend: Backend,
    chunk: Chunk,
    options: AskOptions,
    on_progress: Callable[[int], object] = lambda _: None,
) -> Iterator[Outcome]:
    """Yield a chunk's outcomes in order, with no running numbers. Neighbours share batches."""
    for input_type, run in groupby(chunk, type):
        inputs: list[Any] = list(run)
        if input_type is Skipped:
            yield from inputs
        elif options.samples:
            yield from sampled(backend, inputs, options)
        else:
            yield from _finish(Job(backend, inputs, options), on_progress)


def numbered(outcomes: Iterable[Outcome], keep_places: bool = False) -> Iterator[Question]:
    """Number the questions and log the errors. With `keep_places`, a bad record gets a blank."""
    number = 0
    for one in outcomes:
        if isinstance(one, Question):
            number += 1
            yield one.numbered(number)
            continue
        logger.error("error: %s", one.reason)
        number += one.holds_place
        if keep_places and one.holds_place:
            yield Question(number, None, "", None, None, "", None)
