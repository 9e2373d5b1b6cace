"""Cuts a stream of inputs into chunks, the unit of batching, of saving and of sharing out.

A model's last digits may depend on what shares a batch. So the cuts depend on the input alone,
and not on the cores, the workers or where an earlier run stopped.
"""

import logging
from collections.abc import Iterable, Iterator

from ..inputs.reading import Input
from ..records import Document, Question, Record, Skipped
from .options import AskOptions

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
