"""Cuts a document into the sentences that are worth asking about."""

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from ..formats.documents.blocks import Block, Document, ends_sentence, is_code, tidy
from ..formats.documents.plain import body_spans, is_title_case
from ..text.keys import fold, is_function_word
from ..text.language import is_english, is_plainly_english
from ..text.reading import Passage
from ..text.sentences import sentence_spans

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?|\d+")
_ENDS_AS_QUESTION = re.compile(r"\?[\"'”’)\]]*$")
# As in "Capital: Paris" and "Founded in 1759".
_NOTE = re.compile(r": | [-–] |—| [a-z]+ ")
_MIN_WORDS, _MIN_WORDS_IN_A_LIST, _MIN_CONTENT_WORDS = 4, 3, 2
# The dots of a table of contents, and a publisher's small print.
_NOT_PROSE = re.compile(r"(?i)(?:\. ?){6}|©|^copyright\b|\ball rights reserved\b|\bisbn\b")
_LIST_HEADING = re.compile(
    r"(?i)(?:appendix \w+\W+|[\d.]+\s+)?(?:references|bibliography|works cited|literature cited"
    r"|sources|citations|further reading|see also|external links|(?:table of )?contents|index):?"
)
_CITATION = re.compile(r"\b(?:1[5-9]|20)\d\d[a-z]?\b|https?://|\bdoi\b|\bpp\. ")
_SECTION_NUMBER = re.compile(r"(?i)^(?:(?:chapter|part|unit|section) \w+\W*|\d+(?:\.\d+)*\.?\s+)")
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
    if is_code(sentence):
        return False
    words = _WORD.findall(sentence)
    content = [word for word in words if not is_function_word(fold(word))]
    enough = _MIN_WORDS_IN_A_LIST if is_item else _MIN_WORDS
    if len(words) < enough or len(content) < _MIN_CONTENT_WORDS or all(map(str.isdigit, content)):
        return False
    is_note = is_item and _NOTE.search(sentence)
    return bool(is_note) or ends_sentence(sentence) or not is_title_case(sentence)


def _is_reference_list(heading: str, blocks: list[Block]) -> bool:
    """A manual may have a section on references, or on an index, that is prose."""
    entries = sum(bool(_CITATION.search(b.text)) or not ends_sentence(b.text) for b in blocks)
    return bool(_LIST_HEADING.fullmatch(heading)) and entries >= len(blocks) / 2


def _sections(blocks: list[Block]) -> Iterator[tuple[str, list[Block]]]:
    heading = ""
    for is_heading, run in groupby(
        blocks, lambda b: b.is_heading or bool(_LIST_HEADING.fullmatch(b.text) and not b.is_item)
    ):
        listed = list(run)
        if is_heading:
            heading = tidy(listed[-1].text)
            heading = (
                heading if len(heading) <= _LONGEST_HEADING else heading[:_LONGEST_HEADING] + "…"
            )
        elif not _is_reference_list(heading, listed):
            yield heading, listed


def _sentences(block: Block, is_chunk: bool) -> Iterator[tuple[int, int]]:
    for start, end in body_spans(block.text) if is_chunk else [(0, len(block.text))]:
        yield from ((start + a, start + b) for a, b in sentence_spans(block.text[start:end]))


def is_in_english(document: Document) -> bool:
    """By a sample from all over it."""
    sampled = document.blocks[:: 1 + len(document.blocks) // 20]
    return is_english(" ".join(block.text[: 2000 // len(sampled)] for block in sampled))


def statements(document: Document) -> list[Statement]:
    """Without questions, fragments, code, reference lists, other languages and repeats."""
    found: dict[tuple[str, str], Statement] = {}
    mostly_english = is_in_english(document)
    for heading, blocks in _sections(document.blocks):
        topic = opening = _SECTION_NUMBER.sub("", heading).rstrip(":")
        for block in blocks:
            text, is_short = block.text, len(block.text) < _SELF_CONTAINED
            opening = opening if is_short else topic
            lead = f"{opening}: " if opening and is_short else ""
            if is_short and text.endswith(":"):
                opening = f"{topic}. " * bool(topic) + tidy(text[:-1])
                continue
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
