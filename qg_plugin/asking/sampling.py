"""Several questions for each passage, drawn at random, as document expansion wants them."""

import logging
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from random import Random

from ..backends.base import Asker, Draws, Item, Request
from ..inputs.passages import Statement, every_sentence, passages
from ..records import Document
from .job import Wish

logger = logging.getLogger(__name__)


def sampled(
    asker: Asker, documents: Sequence[Document], wish: Wish
) -> Iterator[tuple[Document, Statement, Item]]:
    """No sentence gets a second question before each has one. Only the text seeds its draws."""
    planned, draws = [], []
    for document in documents:
        text = "\n".join(block.text for block in document.body)
        random = Random(f"{wish.seed}\n{text}".encode(errors="replace"))
        # A record gets its questions whatever they are worth, as it does its one without samples.
        found, notes = passages(document)
        if not found and document.is_chunk and (found := every_sentence(document)):
            notes = []
        for note in notes:
            logger.warning("%s: %s", document.place, note)
        order = random.sample(range(len(found)), len(found))
        chosen = [found[index] for index in sorted(islice(cycle(order), wish.samples))]
        planned.append(chosen)
        draws.append(
            Draws([Request(document.place, one.passage) for one in chosen], random.getrandbits(64))
        )
    for document, chosen, items in zip(documents, planned, asker.sampled(draws), strict=True):
        yield from ((document, one, item) for one, item in zip(chosen, items, strict=True))
