"""Draws several unchecked questions for each passage, as document expansion wants them."""

import logging
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from random import Random

from ..backends.base import Backend, Draws
from ..inputs.passages import every_sentence, passages
from ..records import Document, Question, Request
from .finishing import finished
from .options import AskOptions

logger = logging.getLogger(__name__)


def _draws(document: Document, options: AskOptions) -> Draws:
    """No sentence gets a second question before each has one. Only the text seeds the draws."""
    text = "\n".join(block.text for block in document.body)
    random = Random(f"{options.seed}\n{text}".encode(errors="replace"))
    found, notes = passages(document)
    # A record gets its questions whatever they are worth, as it gets its one without samples.
    if not found and document.is_whole_record and (found := every_sentence(document)):
        notes = []
    for note in notes:
        logger.warning("%s: %s", document.place, note)
    order = sorted(islice(cycle(random.sample(range(len(found)), len(found))), options.samples))
    return Draws([Request(document.place, found[index]) for index in order], random.getrandbits(64))


def sampled(
    backend: Backend, documents: Sequence[Document], options: AskOptions
) -> Iterator[Question]:
    draws = [_draws(document, options) for document in documents]
    for document, (requests, _), items in zip(documents, draws, backend.sample(draws), strict=True):
        for request, item in zip(requests, items, strict=True):
            yield finished(document, request, item)
