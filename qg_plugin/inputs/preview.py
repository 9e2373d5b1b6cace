"""`qg read`: what would be asked about, and what would not, with no model."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import TextIO

from ..errors import as_qg_error
from ..records import Document, Record, Skipped
from ..text.spans import one_line
from .documents.blocks import FORMULA
from .documents.pages import Pages
from .fields import Schema
from .passages import review
from .reading import ReadOptions
from .sources import Inputs, Paths

logger = logging.getLogger(__name__)

UNREADABLE = "could not be read"


@dataclass(frozen=True)
class Excerpt:
    """A sentence that would be asked about, or some text or a file that would not."""

    source: str
    """The file, with the page and heading where there are any."""
    text: str
    left_out: str | None = None
    """The reason why it is not asked about, if it is not."""
    terms: tuple[str, ...] = ()
    """Those of its words that the document marks as important."""


def _excerpts(one: Document | Record | Skipped) -> Iterator[Excerpt]:
    if isinstance(one, Skipped):
        yield Excerpt("", one.reason, UNREADABLE)
    elif isinstance(one, Record):
        yield Excerpt(one.place, one.context[slice(*one.sentence_span())])
    else:
        for note in one.notes:
            logger.warning("%s: %s", one.place, note)
        for statement in review(one):
            text, reason = statement.passage.sentence, statement.left_out
            terms = tuple(term for term in statement.block.terms if term in text)
            source = statement.source(one.place, statement.passage.start)
            yield Excerpt(source, text, reason and reason.value, terms)


def read_passages(
    paths: Paths, *, pages: str | None = None, text_field: str | None = None
) -> Iterator[Excerpt]:
    """Yield all of the files' text in order, and then each file that a folder's run passes over."""
    with as_qg_error():
        inputs = Inputs(
            paths, ReadOptions(pages=Pages.parse(pages), schema=Schema(text_field=text_field))
        )
        for one in inputs:
            yield from _excerpts(one)
        yield from (Excerpt(str(path), "", why) for path, why in inputs.passed_over.items())


def write_preview(excerpts: Iterable[Excerpt], output: TextIO) -> None:
    """Write a sentence to a line, under its source."""
    for number, (source, group) in enumerate(groupby(excerpts, lambda one: one.source)):
        output.write("\n" * bool(number) + f"{one_line(source)}\n" * bool(source))
        for one in group:
            label = f"[left out: {one.left_out}] " * bool(one.left_out)
            terms = f" [terms: {'; '.join(one.terms)}]" * bool(one.terms)
            output.write(f"  {one_line(label + one.text.replace(FORMULA, '[…]') + terms)}\n")
