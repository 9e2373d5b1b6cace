"""Turns raw texts into the tokens that a given model reads."""

import logging
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from .sentences import Span
from .tagging import tag_texts
from .tokens import Token, iter_tokens, join, offsets
from .vocabulary import Vocabulary, VocabularyConfig

logger = logging.getLogger(__name__)

# This is ample for any real text, and keeps the work on a sentence from growing with its paragraph.
_CHARACTERS_PER_TOKEN = 20


class Window(NamedTuple):
    """A sentence, between as much of its paragraph as a model could read."""

    before: str
    sentence: str
    after: str
    answer: Span | None = None
    """This is a span of `sentence`."""


def seen_by(config: VocabularyConfig, text: str, sentence: Span, answer: Span | None) -> Window:
    """Return as much of the paragraph around the sentence as such a model could read."""
    (first, end), reach = sentence, config.paragraph_tokens * _CHARACTERS_PER_TOKEN
    # White space belongs to the token after it.
    before = text[max(0, first - reach) : first]
    start = first - len(before) + len(before.rstrip())
    marked = answer and (answer[0] - start, answer[1] - start)
    return Window(before.rstrip(), text[start:end], text[end : end + reach], marked)


def window(sentence: Span, size: int) -> Span:
    """Return the span of the first `size` tokens, moved and widened just to hold the sentence."""
    start, end = sentence
    first = max(0, min(start, end - size))
    return (first, max(end, first + size)) if start < end else sentence


def in_window(tokens: Sequence[Token], sentence: Span, size: int) -> list[Token]:
    """Return the window's tokens, with `aside` set on those outside the sentence."""
    first, last = window(sentence, size)
    return [
        token if sentence[0] <= index < sentence[1] else token._replace(aside=True)
        for index, token in enumerate(tokens[first:last], first)
    ]


def _mark_answer(tokens: list[Token], answer: Span | None) -> list[Token]:
    if answer is None:
        return tokens
    return [
        token._replace(in_answer=start < answer[1] and answer[0] < end)
        for token, (start, end) in zip(tokens, offsets(tokens), strict=True)
    ]


def read_sources(
    vocabulary: Vocabulary, texts: Sequence[Window]
) -> tuple[list[list[Token]], list[int]]:
    """Return each text's tokens, tagged if need be, and the indices of sentences that were cut."""
    limit, size = vocabulary.config.max_source_tokens, vocabulary.config.paragraph_tokens
    parts = [
        tokens
        for before, sentence, after, _ in texts
        for tokens in (
            list(iter_tokens(before)),
            list(islice(iter_tokens(sentence), limit + 1)),
            list(islice(iter_tokens(after), size)),
        )
    ]
    cut = [index for index, tokens in enumerate(parts[1::3]) if len(tokens) > limit]
    if vocabulary.needs_tagger:
        parts = tag_texts([join(tokens) for tokens in parts])
    parts[1::3] = map(_mark_answer, parts[1::3], (text.answer for text in texts))
    sources = [
        in_window(before + asked + after, (len(before), len(before) + len(asked)), size)[:limit]
        for before, asked, after in zip(parts[::3], parts[1::3], parts[2::3], strict=True)
    ]
    return sources, cut


def report_cut(vocabulary: Vocabulary, place: str, sentence: str) -> None:
    """Warn that a sentence was cut to the model's limit."""
    report_cut_text(place, f"{vocabulary.config.max_source_tokens} tokens", sentence)


def report_cut_text(place: str, limit: str, sentence: str) -> None:
    logger.warning("%s: cut to %s: %r...", place, limit, sentence[:40])


def read_sentences(vocabulary: Vocabulary, sentences: Sequence[str]) -> list[list[Token]]:
    """Return the tokens of sentences that have no paragraph, and report any that are cut."""
    sources, cut = read_sources(vocabulary, [Window("", sentence, "") for sentence in sentences])
    for index in cut:
        report_cut(vocabulary, "a sentence", sentences[index])
    return sources
