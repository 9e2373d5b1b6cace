"""Cuts a document into the sentences that are worth asking about."""

import re
from collections.abc import Iterator
from itertools import groupby
from textwrap import shorten
from typing import NamedTuple

from ..records import Block, Document
from ..text.keys import fold, is_function_word
from ..text.language import is_english, is_plainly_english
from ..text.reading import Passage
from ..text.sentences import sentence_spans
from .documents.blocks import FORMULA, ends_sentence, is_code, tidy
from .documents.plain import body_spans, is_title_case

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?|\d+")
_ENDS_AS_QUESTION = re.compile(r"\?[\"'”’)\]]*$")
# As in "Capital: Paris" and "Founded in 1759".
_NOTE = re.compile(r": | [-–] |—|\t| [a-z]+ ")
# What someone says of themselves or shouts is seldom a fact, and seldom says who is speaking.
_SPEECH = re.compile(
    r"""!["'”’]?$|^["“](?=.*\b(?:I|[Yy]ou|me|my)\b)|\b(?:I|[Yy]ou|me|my)\b[^"“]*[.,]["”]$"""
)
_MIN_WORDS, _MIN_WORDS_IN_A_LIST, _MIN_CONTENT_WORDS = 4, 3, 2
# The dots of a table of contents, and a publisher's small print, and a lost formula.
_NOT_PROSE = re.compile(
    rf"(?i)(?:\. ?){{6}}|©|^copyright (?:\(c\)|\d)|\ball rights reserved\b|\bisbn[ :-]*\d|{FORMULA}"
)
_SECTION_NUMBER = re.compile(
    r"(?i)^(?:(?:chapter|part|unit|section|lesson) (?:[\d.]+|[ivx]+)\b\W*|\d\d?(?:\.\d+)*\.?\s+)"
)
# In characters. A shorter block is often about something that only its heading names.
_SELF_CONTAINED = 160
_LONGEST_HEADING = 80
_ENOUGH_TO_TELL_LANGUAGE = 100


class Statement(NamedTuple):
    passage: Passage
    """Its paragraph is the block's text, after a lead if it has one."""
    block: Block
    heading: str

    @property
    def lead(self) -> str:
        """What a short block stands under. The models read it, but it is no part of a context."""
        return self.passage.paragraph[: len(self.passage.paragraph) - len(self.block.text)]

    def source(self, name: str, offset: int) -> str:
        """`offset` is in the paragraph."""
        page = self.block.page_at(offset - len(self.lead))
        return ", ".join(filter(None, (name, page, self.heading)))


def _states_something(sentence: str, is_item: bool) -> bool:
    if _ENDS_AS_QUESTION.search(sentence[-10:]) or _NOT_PROSE.search(sentence[:500]):
        return False
    if is_code(sentence) or (sentence.endswith(":") and len(sentence) < _SELF_CONTAINED):
        return False
    if _SPEECH.search(sentence[:500]):
        return False
    words = _WORD.findall(sentence)
    content = [word for word in words if not is_function_word(fold(word))]
    enough = _MIN_WORDS_IN_A_LIST if is_item else _MIN_WORDS
    if len(words) < enough or len(content) < _MIN_CONTENT_WORDS or all(map(str.isdigit, content)):
        return False
    is_note = is_item and _NOTE.search(sentence)
    return bool(is_note) or ends_sentence(sentence) or not is_title_case(sentence)


def _sections(blocks: list[Block]) -> Iterator[tuple[str, list[Block]]]:
    heading = ""
    for is_heading, run in groupby(blocks, lambda block: block.is_heading):
        listed = list(run)
        if is_heading:
            heading = shorten(tidy(listed[-1].text), _LONGEST_HEADING, placeholder="…")
        else:
            yield heading, listed


def _with_leads(heading: str, blocks: list[Block]) -> Iterator[tuple[str, Block]]:
    """A short block stands under its heading, and under the words that open its list."""
    topic = opening = _SECTION_NUMBER.sub("", heading).rstrip(":")
    just_opened = False
    for block in blocks:
        is_short = len(block.text) < _SELF_CONTAINED
        if not is_short or not (block.is_item or just_opened or not ends_sentence(block.text)):
            opening = topic
        yield f"{opening}: " * bool(opening and is_short), block
        if just_opened := block.text.endswith(":"):
            *_, (start, end) = sentence_spans(tail := block.text[-_SELF_CONTAINED:])
            is_whole = start > 0 or is_short
            opening = ". ".join(filter(None, (topic, tidy(tail[start : end - 1]) * is_whole)))


def _sentences(block: Block, is_chunk: bool) -> Iterator[tuple[int, int]]:
    for start, end in body_spans(block.text) if is_chunk else [(0, len(block.text))]:
        unwrapped = block.text[start:end].replace("\n", " ")
        yield from ((start + first, start + last) for first, last in sentence_spans(unwrapped))


def is_in_english(document: Document) -> bool:
    """By a sample from all over it."""
    sampled = document.body[:: 1 + len(document.body) // 20]
    return is_english(" ".join(block.text[: 2000 // len(sampled)] for block in sampled))


def statements(document: Document) -> list[Statement]:
    """Without questions, fragments, code, reference lists, other languages and repeats."""
    found: dict[tuple[str, str], Statement] = {}
    mostly_english = is_in_english(document)
    for heading, blocks in _sections(document.body):
        for lead, block in _with_leads(heading, blocks):
            text = block.text
            if not mostly_english and not is_plainly_english(text):
                continue
            if len(text) >= _ENOUGH_TO_TELL_LANGUAGE and not is_english(text):
                continue
            paragraph = lead + text
            for start, end in _sentences(block, document.is_chunk):
                if _states_something(sentence := text[start:end], block.is_item):
                    passage = Passage(paragraph, len(lead) + start, len(lead) + end)
                    # "Founded in 1932" under another heading is another fact.
                    key = sentence, "" if ends_sentence(sentence) else lead
                    found.setdefault(key, Statement(passage, block, heading))
    return list(found.values())


def every_sentence(document: Document) -> list[Statement]:
    return [
        Statement(Passage(block.text, *span), block, "")
        for block in document.body
        if not block.is_heading
        for span in sentence_spans(block.text)
    ]


def why_no_statements(document: Document) -> str:
    reason = "no sentence states a fact" if is_in_english(document) else "it is not in English"
    return f"nothing to ask, as {reason}"
