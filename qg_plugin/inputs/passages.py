"""Cuts a document into the sentences that are worth asking about, and says why the rest are not."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from textwrap import shorten
from typing import NamedTuple

from ..languages import ENGLISH
from ..languages.language import any_of
from ..records import Block, Document, Omission, Passage, Statement
from ..text.keys import fold, is_function_word
from ..text.language import is_english, is_plainly_english
from ..text.sentences import Span, ends_sentence, sentence_spans
from .documents.blocks import FORMULA, is_code, tidy
from .documents.paragraphs import ends_open
from .documents.plain import body_spans, is_title_case
from .documents.references import is_citation, is_prose

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?|\d+")
# These are signs of a note such as "Capital: Paris" or "Founded in 1759", or of a table's row.
_NOTE = re.compile(r": | [-–] |—|\t|\|| [a-z]+ ")
_MIN_WORDS, _MIN_WORDS_IN_A_LIST, _MIN_CONTENT_WORDS = 4, 3, 2
_MIN_CONTENT_BEFORE_A_COLON, _MIN_WORDS_BESIDE_AN_ADDRESS = 4, 12
# Each is searched for in the start of a sentence, and the first that matches is the reason.
_SIGNS = [
    (re.compile(r"(?:\. ?){6}"), Omission.CONTENTS),
    (re.compile(r"(?i)©|\bisbn[ :-]*\d"), Omission.FRONT_MATTER),
    (re.compile(r"""!["'”’]$|^["“].*!$|^(?:\S+\s+){0,3}\S+!$"""), Omission.SPEECH),
    (ENGLISH.speech, Omission.SPEECH),
]
# A sentence that ends in a full stop and has none of these shows none of those signs, nor of code.
_UNUSUAL = re.compile(r"[©=#!]|\. ?\.")
_ADDRESS = re.compile(r"(?<!\S)(?![\"“])\S*?(?:://|www\.|\w@[\w-]+\.[a-z])\S*")
_MARKUP = re.compile(r"\]\(https?://")
_CAPTION = re.compile(rf"(?i:{any_of(ENGLISH.float_names)}) [\d.-]+ ?[:.] [^;:]*$")
_EMPTY_ROW = re.compile(r"[^:;]*: [-–—]$")
# These are the tail of a sentence, a numbered heading, and a short aside with a number in it.
_SCRAP = re.compile(
    r"[),;]|: |=(?![⇒>] [A-Z])"
    r"|\d+(?:\.\d+){2,}\.? [A-Z]\S*(?: \S+){0,2}$|\((?=.*\d)[^()]{0,30}\)\.?$"
)
_ENDS_AS_QUESTION = re.compile(r"\?[\"'”’)\]]*$")
_SECTION_NUMBER = re.compile(
    rf"(?i)^(?:(?:{any_of(ENGLISH.divisions)}) (?:[\d.]+|[ivx]+)\b\W*|\d\d?(?:\.\d+)*\.?\s+)"
)
_CLAUSE_END = re.compile(r"[,;:]\s")

# All of these lengths are in characters.
_SELF_CONTAINED = 160
"""A shorter block is often about something that only its heading names."""
_LONGEST_HEADING = 80
_ENOUGH_TO_TELL_LANGUAGE = 100
_SEARCHED = 500
_LONGEST_SENTENCE, _LONGEST_CLAUSE, _SHORTEST_CLAUSE = 1200, 300, 40


def _words(text: str) -> tuple[list[str], list[str]]:
    """Return the text's words, and those of them that are not function words."""
    words = _WORD.findall(text)
    return words, [word for word in words if not is_function_word(fold(word))]


def _has_substance(text: str, is_item: bool) -> bool:
    words, content = _words(text)
    enough = _MIN_WORDS_IN_A_LIST if is_item else _MIN_WORDS
    # Figures and the letters of variables say nothing by themselves.
    is_spelled = any(word[:2].isalpha() and len(word) > 1 for word in content)
    return len(words) >= enough and len(content) >= _MIN_CONTENT_WORDS and is_spelled


def _only_leads_in(sentence: str) -> bool:
    """Tell whether a sentence that ends in a colon says nothing without what follows it."""
    if len(sentence) >= _SELF_CONTAINED:
        return False
    words, content = _words(sentence)
    if len(content) < _MIN_CONTENT_BEFORE_A_COLON or len(words) < 2 * _MIN_WORDS - 1:
        return True
    has_whole_clause = is_prose(sentence.rpartition(", ")[0]) and len(words) > 3 * _MIN_WORDS
    is_open = ends_open(sentence[:-1].rstrip()) and not has_whole_clause
    return is_open or bool(ENGLISH.announcement.match(sentence))


def _is_only_an_address(sentence: str) -> bool:
    """Tell whether a web or mail address has no more than a label beside it."""
    if not ("@" in sentence or "://" in sentence or "www." in sentence):
        return False
    rest, count = _ADDRESS.subn("", sentence)
    least = _MIN_WORDS_BESIDE_AN_ADDRESS // (1 + ends_sentence(sentence))
    return bool(count) and len(rest.split()) < least and not is_prose(rest)


def _misreading(sentence: str, is_last: bool) -> Omission | None:
    """Return why the text is no whole sentence, bullet or row, whichever reader let it through."""
    if _MARKUP.search(sentence):
        return Omission.GARBLED
    if ENGLISH.notice.match(sentence[:_SEARCHED]):
        return Omission.FRONT_MATTER
    if _is_only_an_address(sentence):
        return Omission.FURNITURE
    if _SCRAP.match(sentence):
        return Omission.FRAGMENT
    if len(sentence) < _SEARCHED and not ends_sentence(sentence) and is_citation(sentence):
        return Omission.REFERENCE
    if len(sentence) > _SELF_CONTAINED or (sentence.endswith(".") and "; " not in sentence):
        return None
    if ENGLISH.navigation.search(sentence):
        return Omission.FURNITURE
    if _EMPTY_ROW.match(sentence):
        return Omission.FRAGMENT
    if _CAPTION.match(sentence):
        return Omission.FIGURE
    is_cut = is_last and ends_open(sentence) and not ENGLISH.stranding_words.search(sentence)
    return Omission.FRAGMENT if is_cut else None


def _omission(sentence: str, is_item: bool, is_last: bool) -> Omission | None:
    """Return why the sentence states no fact, or None if it does."""
    if _ENDS_AS_QUESTION.search(sentence[-10:]):
        return Omission.QUESTION
    if FORMULA in sentence:
        return Omission.FORMULA
    is_plain = sentence[0].isupper() and sentence[-1] == "." and not _UNUSUAL.search(sentence)
    if ENGLISH.small_print.search(sentence, 0, _SEARCHED):
        return Omission.FRONT_MATTER
    for sign, reason in () if is_plain and "isbn" not in sentence.lower() else _SIGNS:
        if sign.search(sentence, 0, _SEARCHED):
            return reason
    if not is_plain and is_code(sentence):
        return Omission.CODE
    if misreading := _misreading(sentence, is_last):
        return misreading
    if sentence.endswith(":") and _only_leads_in(sentence):
        return Omission.LEAD_IN
    opening = sentence[:_SHORTEST_CLAUSE].rpartition(" ")[0]  # It is enough in most sentences.
    if not (_has_substance(opening, is_item) or _has_substance(sentence, is_item)):
        return Omission.FRAGMENT
    is_note = is_plain or (is_item and _NOTE.search(sentence))
    is_label = not (is_note or ends_sentence(sentence)) and is_title_case(sentence)
    return Omission.FRAGMENT if is_label else None


def _with_leads(blocks: list[Block]) -> Iterator[tuple[str, str, Block]]:
    """Yield each block but the headings, after its heading and its lead.

    A short block's lead is its heading, and the words that open its list or head its table.
    """
    heading = topic = opening = ""
    just_opened = False
    for block in blocks:
        if block.left_out:
            yield heading, "", block
        elif block.is_heading:
            heading = shorten(tidy(block.text), _LONGEST_HEADING, placeholder="…")
            topic = opening = _SECTION_NUMBER.sub("", heading).rstrip(":")
            just_opened = False
        else:
            is_short = len(block.text) < _SELF_CONTAINED
            if not is_short or not (block.is_item or just_opened or not ends_sentence(block.text)):
                opening = topic
            lead = ". ".join(filter(None, (opening * is_short, block.header_row)))
            yield heading, lead and f"{lead}: ", block
            if just_opened := block.text.endswith(":"):
                *_, (start, end) = sentence_spans(tail := block.text[-_SELF_CONTAINED:])
                is_whole = start > 0 or is_short
                opening = ". ".join(filter(None, (topic, tidy(tail[start : end - 1]) * is_whole)))


def _clauses(text: str, start: int, end: int) -> Iterator[Span]:
    """Cut up a sentence that no model could read whole, as in a transcript with no full stops."""
    is_punctuated = ends_sentence(text[start:end]) or _CLAUSE_END.search(text, start, end)
    if end - start > (_LONGEST_SENTENCE if is_punctuated else _LONGEST_CLAUSE):
        while end - start > 2 * _SHORTEST_CLAUSE:
            window = start + _SHORTEST_CLAUSE, min(start + _LONGEST_CLAUSE, end - _SHORTEST_CLAUSE)
            if opener := ENGLISH.clause_opener.search(text, *window):
                cut = opener.start()
            elif end - start > _LONGEST_CLAUSE:
                signs = [sign.end() for sign in ENGLISH.subject_opener.finditer(text, *window)]
                cut = max(signs, default=text.rfind(" ", *window) + 1 or window[1])
            else:
                break
            yield start, start + len(text[start:cut].rstrip())
            start = cut
    yield start, end


def _sentences(block: Block, is_whole_record: bool) -> Iterator[Span]:
    text = block.text.replace("\n", " ")
    for start, end in body_spans(block.text) if is_whole_record else [(0, len(text))]:
        for first, last in sentence_spans(text[start:end]):
            yield from _clauses(text, start + first, start + last)


def is_in_english(document: Document) -> bool:
    """Judge by a sample from all over the document."""
    body = document.body
    sampled = body[:: 1 + len(body) // 20]
    return is_english(" ".join(block.text[: 2000 // len(sampled)] for block in sampled))


def _is_foreign(text: str, in_english_document: bool) -> bool:
    if not in_english_document:
        return not is_plainly_english(text)
    return len(text) >= _ENOUGH_TO_TELL_LANGUAGE and not is_english(text)


def review(document: Document) -> Iterator[Statement]:
    """Yield all of the document but its headings, in order, marking what is not asked about."""
    seen: set[tuple[str, str]] = set()
    in_english = is_in_english(document)
    for heading, lead, block in _with_leads(document.blocks):
        text, paragraph = block.text, lead + block.text
        if reason := block.left_out or (_is_foreign(text, in_english) and Omission.LANGUAGE):
            yield Statement(Passage(text, 0, len(text)), block, heading, reason)
            continue
        for start, end in _sentences(block, document.is_whole_record):
            sentence = text[start:end]
            # "Founded in 1932" under another heading is another fact.
            key = sentence, "" if ends_sentence(sentence) else lead
            left_out = (
                Omission.REPEAT
                if key in seen
                else _omission(sentence, block.is_item, end == len(text))
            )
            if not left_out:
                seen.add(key)
            passage = Passage(paragraph, len(lead) + start, len(lead) + end)
            yield Statement(passage, block, heading, left_out)


class Passages(NamedTuple):
    """What a document offers to ask about."""

    statements: list[Statement]
    notes: list[str]
    """Messages about what could not be read, and about much that is passed over."""


def _shares(reviewed: Iterable[Statement]) -> Counter[Omission | None]:
    """Count characters by the reason to leave them out. No one misses a page's furniture."""
    sizes = Counter[Omission | None]()
    for one in reviewed:
        if one.left_out is not Omission.FURNITURE:
            sizes[one.left_out] += one.passage.end - one.passage.start
    return sizes


def passages(document: Document) -> Passages:
    """Return the sentences to ask about, and a note if they are under half of the text."""
    reviewed, notes = list(review(document)), list(document.notes)
    kept, sizes = [one for one in reviewed if not one.left_out], _shares(reviewed)
    share = 1 - sizes[None] / max(1, sizes.total())
    main_reason = max(filter(None, sizes), key=sizes.__getitem__, default=None)
    if not kept:
        is_foreign = main_reason is Omission.LANGUAGE
        reason = "it is not in English" if is_foreign else "no sentence states a fact"
        notes.append(f"nothing to ask, as {reason}")
    elif main_reason and share > 0.5 and not document.is_whole_record:
        notes.append(
            f"{share:.0%} of its text is passed over, mostly as {main_reason.value}; "
            "`qg read` shows what"
        )
    return Passages(kept, notes)


def statements(document: Document) -> list[Statement]:
    """Return the sentences to ask about."""
    return [one for one in review(document) if not one.left_out]


def every_sentence(document: Document) -> list[Statement]:
    """Return all of the document's sentences, whatever they are worth."""
    return [
        Statement(Passage(block.text, *span), block, "")
        for block in document.body
        if not block.is_heading
        for span in _sentences(block, is_whole_record=False)
    ]
