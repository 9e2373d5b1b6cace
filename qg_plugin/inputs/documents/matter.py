"""Finds the front and back matter of a document in any format: references, addresses, licences."""

import re
from collections.abc import Iterator
from itertools import groupby, pairwise, takewhile

from ...languages import ENGLISH
from ...languages.language import any_of
from ...records import Block, Omission
from ...text.sentences import ends_sentence, sentence_spans
from .blocks import tidy
from .references import find_entries, is_prose
from .slices import slice_block

_CREDITS = f"(?P<credits>{ENGLISH.credit_headings.pattern})"
_METADATA = f"(?P<metadata>{ENGLISH.metadata_labels.pattern})"
_HEADING = re.compile(
    rf"(?i:(?:{any_of(ENGLISH.appendix_names)}) \w+\W+|[\dIVX.]+\s+)?"
    rf"(?:(?P<references>{ENGLISH.reference_headings.pattern})"
    rf"|(?P<contents>{ENGLISH.contents_headings.pattern})|{_CREDITS}|{_METADATA})[:.]?"
)
_NUMBERED_TITLE = re.compile(
    rf"(?:\d\d?(?:\.\d\d?)+\.? (?=[A-Z][a-z])"
    rf"|(?i:{any_of(ENGLISH.divisions | ENGLISH.stage_names)})"
    r" [\dA-Z][\d.]* ?[:–—-] )(?:[^\d(]|\([^()]{1,40}\)){3,90}"
)
_RUN_IN_HEADING = re.compile(rf"(?:{_CREDITS}|{_METADATA})(?: ?[:.—–]| (?=[A-Z]))")
_OPENING = re.compile(rf"[*∗†\s]{{0,3}}(?:©|[Cc] ?[©○⃝]|{ENGLISH.small_print_openings.pattern})")
_ATTRIBUTION = re.compile(rf"(?i)\(?(?:{ENGLISH.attributions.pattern}).{{0,150}}(?:://|www\.)")
_DOI = re.compile(r"(?i)\bdoi(?:: ?|\.org/)10\.")
_STOP = re.compile(r"\. (?<=[a-z\d)\]]{2}\. )(?=[^a-z])")
_AFFILIATION = re.compile(rf"{ENGLISH.affiliation_words.pattern}|[\w}}]@\w")
_ABSTRACT = re.compile(
    rf"(?:{ENGLISH.abstract_headings.pattern})"
    rf"(?:$| ?[:.—–] ?| (?=(?:{any_of(ENGLISH.abstract_starters)}) ))"
)
_EBOOK_BOUNDARY = re.compile(rf"\W{{0,5}}(?:{ENGLISH.ebook_boundary.pattern})")
# A title, its authors and their addresses are among this many first blocks.
_FRONT = 40
# Notes on the authors are among this many last blocks.
_BACK = 12
_LONGEST_HEADING, _LONGEST_NOTICE = 60, 1500


def _left_out(block: Block, reason: Omission = Omission.FRONT_MATTER) -> Block:
    return block._replace(left_out=reason)


def _is_heading(block: Block) -> bool:
    """A line that only names a kind of matter is a heading, however it is set."""
    is_short = len(block.text) < _LONGEST_HEADING and not block.is_item
    return block.is_heading or (is_short and bool(_HEADING.fullmatch(block.text)))


def _is_numbered_title(blocks: list[Block], n: int) -> bool:
    """Tell a heading such as "Step 2: Sorting" that has no style, but not one step of a list."""
    block, texts = blocks[n], [one.text for one in blocks[max(0, n - 1) : n + 2]]
    return (
        bool(_NUMBERED_TITLE.fullmatch(block.text))
        and not (block.is_item or ends_sentence(block.text) or is_prose(block.text))
        and n + 1 < len(blocks)
        and sum(bool(_NUMBERED_TITLE.match(text)) for text in texts) == 1
    )


def _is_list(text: str) -> bool:
    """Tell whether a text may be keywords, rather than a sentence about them."""
    has_separators = text.count(",") + text.count(";") > 1
    return not is_prose(text) and (has_separators or not ends_sentence(text))


def _section_matter(heading: str, blocks: list[Block]) -> dict[int, Omission]:
    """Return the reasons by index. Any of these headings may also stand over ordinary prose."""
    named = _HEADING.fullmatch(heading)
    kind, texts = named and named.lastgroup, [block.text for block in blocks]
    if kind == "contents" and not is_prose(texts[0]):
        return {
            n: Omission.CONTENTS
            for n, text in enumerate(texts)
            if not (ends_sentence(text) or (len(text) > 150 and is_prose(text)))
        }
    found = dict.fromkeys(find_entries(blocks, kind == "references"), Omission.REFERENCE)
    if kind == "metadata":
        found |= dict.fromkeys(
            range(len(list(takewhile(_is_list, texts[:8])))), Omission.FRONT_MATTER
        )
    if kind == "credits":
        # The section may run into the next, if nothing showed that one's heading.
        credits = [n for n, text in enumerate(texts[:8]) if ENGLISH.credit_words.search(text)]
        if credits and credits[0] < 2:
            end = len(texts) if len(texts) < 5 else credits[-1] + 1
            return dict.fromkeys(range(end), Omission.FRONT_MATTER) | found
    return found


def _is_byline(text: str) -> bool:
    """Tell whether a text is an address, or a list of people with their institutions."""
    start = text[:500]
    if not _AFFILIATION.search(start) or is_prose(text):
        return False
    # Even one word in lower case may be the verb of a sentence that is otherwise all names.
    words = start.split()
    common = [w for w in words if w.isalpha() and w.islower() and w not in ENGLISH.minor_words]
    if ends_sentence(text) and any(len(word) > 2 for word in common) and "@" not in start:
        return False
    return sum(len(word) > 3 for word in common) <= len(words) / 15


def _front_matter(blocks: list[Block]) -> Iterator[int]:
    """Yield the indices of the authors and addresses, and of what surrounds an e-book's text."""
    front = [block for block in blocks[:_FRONT] if block.page_at(0) in (None, "page 1", "page 2")]
    abstract = next((n for n, block in enumerate(front) if _ABSTRACT.match(block.text)), 0)
    has_begun = False
    for n, block in enumerate(front):
        is_byline = _is_byline(block.text)
        may_be_text = len(block.text) > 300 or (not block.pages and ends_sentence(block.text))
        is_text = is_prose(block.text) or (may_be_text and not is_byline)
        if not (is_text or block.is_heading):
            is_in_doubt = block.is_item or (has_begun and not block.pages)
            if (n < abstract and not has_begun) or (is_byline and not is_in_doubt):
                yield n
        has_begun |= is_text and len(block.text) > 150
    boundaries = (_EBOOK_BOUNDARY.match(block.text) for block in blocks)
    marks = {bool(found["start"]): n for n, found in enumerate(boundaries) if found}
    yield from range(marks.get(True, -1) + 1)
    if marks.get(False, -1) > marks.get(True, -1):
        yield from range(marks[False], len(blocks))


def _biographies(blocks: list[Block]) -> Iterator[int]:
    """Yield the indices of the notes on its authors that end a long document."""
    for n in range(max(_FRONT, len(blocks) - _BACK), len(blocks)):
        if ENGLISH.biography.match(blocks[n].text):
            yield n


def _split_abstract(block: Block) -> list[Block]:
    """Make a heading of the label that runs into a typeset abstract."""
    label = _ABSTRACT.match(block.text) if block.pages else None
    if not label or label.end() == len(block.text):
        return [block]
    heading = slice_block(block, 0, len(label[0].rstrip(" :.—–")))
    return [
        heading._replace(is_heading=True, terms=()),
        slice_block(block, label.end(), len(block.text)),
    ]


def _is_notice(sentence: str) -> bool:
    signs = ENGLISH.licence_words, ENGLISH.credit_words, ENGLISH.small_print
    return bool(_OPENING.match(sentence)) or any(sign.search(sentence) for sign in signs)


def _split_notice(block: Block) -> list[Block]:
    """Set aside the notice that starts a block. In pasted text, ordinary prose may follow it."""
    spans = [] if block.pages else list(sentence_spans(block.text))
    for (_, end), (start, stop) in pairwise(spans):
        sentence = block.text[start:stop]
        if is_prose(sentence) and not _is_notice(sentence):
            rest = slice_block(block, start, len(block.text))
            return [_left_out(slice_block(block, 0, end)), rest]
    return [_left_out(block)]


def _split_small_print(block: Block) -> list[Block]:
    """Set aside a block that is a notice, or the notice that ends it, as in many abstracts."""
    text = block.text
    run_in = _RUN_IN_HEADING.match(text)
    if run_in and (
        ENGLISH.credit_words.search(text, run_in.end()) if run_in["credits"] else _is_list(text)
    ):
        return [_left_out(block)]
    if _OPENING.match(text) and len(text) < _LONGEST_NOTICE:
        return _split_notice(block)
    is_source = _ATTRIBUTION.match(text) or ("10." in text and _DOI.search(text, 0, 211))
    if len(text) < 300 and is_source and not is_prose(text):
        return [_left_out(block, Omission.REFERENCE)]
    for stop in _STOP.finditer(text, max(0, len(text) - 400)):
        if _OPENING.match(text, stop.end()):
            before = slice_block(block, 0, stop.start() + 1)
            if not is_prose(before.text) and len(before.text) < 30:
                return [_left_out(block)]
            return [before, *_split_notice(slice_block(block, stop.end(), len(text)))]
    return [block]


def mark_matter(blocks: list[Block]) -> list[Block]:
    """Return the blocks in order, with `left_out` set on those that are not the text proper."""
    body = [block for block in blocks if not block.left_out]
    reasons = dict.fromkeys([*_front_matter(body), *_biographies(body)], Omission.FRONT_MATTER)
    heading = ""
    headings = {
        n
        for n, block in enumerate(body)
        if _NUMBERED_TITLE.match(block.text) and _is_numbered_title(body, n)
    }
    for is_heading, run in groupby(range(len(body)), lambda n: _is_heading(body[n])):
        indices = list(run)
        if is_heading:
            heading = tidy(body[indices[-1]].text)
            headings.update(indices)
        else:
            found = _section_matter(heading, [body[n] for n in indices])
            reasons |= {indices[n]: reason for n, reason in found.items()}
    marked: list[Block] = []
    numbers, is_licence = iter(range(len(body))), False
    for block in blocks:
        if block.left_out:
            marked.append(block)
            continue
        if (n := next(numbers)) in reasons:
            parts = [_left_out(block, reasons[n])]
        elif n in headings:
            parts = [block._replace(is_heading=True)]
        elif is_licence and ENGLISH.licence_words.search(block.text):
            parts = [_left_out(block)]
        else:
            parts = [part for one in _split_abstract(block) for part in _split_small_print(one)]
        marked += parts
        is_licence = parts[-1].left_out is Omission.FRONT_MATTER
    return marked
