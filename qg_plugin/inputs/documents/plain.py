"""Reads plain text, whose structure shows only in how its lines are broken."""

import re
from collections.abc import Iterator
from itertools import pairwise

from ...languages import ENGLISH
from ...languages.language import any_of
from ...records import Block, Omission
from ...text.sentences import Span, ends_sentence
from .blocks import is_code
from .file import DocumentFile

_LINE = re.compile(r"\S(?:[^\r\n\f]*\S)?")
_ITEM_MARKER = re.compile(r"(?:[-*•–·▪◦>]|\d{1,2}[.)]|[a-z]\))[^\S\r\n]+")
_HEADING_MARKER = re.compile(r"#{1,6}\s+")
_RULE = re.compile(r"(?:[-=~*_]{3,}|```\w*)$")
_FENCED = re.compile(r"(?m)(^```[^`\n]*\n(?:(?!```).*\n)*```)")
_LABELLED = re.compile(rf"(?!(?i:{any_of(ENGLISH.divisions)}) ).+\S(?:: | [-–] |\t)\S")
_SPELLED = re.compile(r"[^\W\d_]{3}")
# Text is seldom wrapped narrower than this, so a shorter line was ended on purpose.
_NARROWEST_WRAP, _WIDEST_WRAP = 50, 130
_LONGEST_HEADING, _SHORTEST_PROSE = 60, 150


def is_title_case(text: str) -> bool:
    """Tell whether no word is in lower case, but for minor ones such as "of"."""
    return not any(word.islower() and word not in ENGLISH.minor_words for word in text.split())


def is_labelled(text: str) -> bool:
    """Tell whether the text is a label and a value, as in "Capital: Paris", and so no heading."""
    return len(text) <= _LONGEST_HEADING and bool(_LABELLED.match(text))


def _is_row(line: str) -> bool:
    return line.startswith("|") or line.count("\t") > 1


def _hangs(line: str) -> bool:
    """Tell whether the line stops in mid-phrase: at a comma, a hyphen or a minor word."""
    return line[-1] in ",-" or line.split()[-1] in ENGLISH.minor_words


def are_notes(lines: list[str]) -> bool:
    """Tell whether the lines hold one fact each: prose this long would have ended a sentence."""
    return len(lines) > 2 and not any(". " in line or ends_sentence(line) for line in lines)


def _is_break(line: str, following: str, is_wrapped: bool, is_list: bool) -> bool:
    """Tell whether a new block starts between two lines, rather than the text wrapping."""
    stands_apart = (
        _HEADING_MARKER.match(one) or _RULE.match(one) or _is_row(one) or is_code(one)
        for one in (line, following)
    )
    if _ITEM_MARKER.match(following) or any(stands_apart) or (is_list and not _hangs(line)):
        return True
    first_word, width = following.split(maxsplit=1)[0], max(_NARROWEST_WRAP, len(following))
    if first_word[0].islower() or (first_word[0].isdigit() and ". " in line and line[-1].isalnum()):
        return False
    is_new_note = first_word in ENGLISH.note_starters and line[-1].isalnum() and not _hangs(line)
    # Had the line been wrapped, the next word would not have fitted on it.
    return not is_wrapped or is_new_note or len(line) + len(first_word) + 10 < width


def _groups(text: str) -> Iterator[list[re.Match[str]]]:
    """Yield the groups of lines between blank ones, ignoring a blank line in mid-sentence."""
    group: list[re.Match[str]] = []
    for line in _LINE.finditer(text):
        if group and text.count("\n", group[-1].end(), line.start()) > 1:
            last = group[-1][0]
            goes_on = _hangs(last) or (
                last[-1].isalpha() and line[0][0].islower() and "." in line[0]
            )
            if not (goes_on and len(last) > _NARROWEST_WRAP):
                yield group
                group = []
        group.append(line)
    yield from [group] if group else []


def _runs(text: str) -> Iterator[str]:
    """Yield each stretch of text whose line breaks are only wrapping."""
    lengths = [len(line) for line in _LINE.findall(text)]
    is_wrapped = sum(length for length in lengths if length > _WIDEST_WRAP) < sum(lengths) / 2
    for lines in _groups(text):
        start = lines[0].start()
        is_list = are_notes([line[0] for line in lines]) and not any(
            _ITEM_MARKER.match(line[0]) for line in lines
        )
        for line, following in pairwise(lines):
            if _is_break(line[0], following[0], is_wrapped, is_list):
                yield text[start : line.end()]
                start = following.start()
        yield text[start : lines[-1].end()]


def _without_marker(run: str) -> str:
    marker = _ITEM_MARKER.match(run)
    return run[marker.end() :] if marker else run


def unwrapped(text: str) -> list[str]:
    """Return the paragraphs and list items, as slices of `text`."""
    return list(map(_without_marker, _runs(text)))


def _looks_like_heading(text: str, following: str) -> bool:
    if len(text) > _LONGEST_HEADING or ends_sentence(text) or text[0].islower() or text[-1] in ",;":
        return False
    if not _SPELLED.search(text) or text.count("(") != text.count(")"):
        return False
    words = len(text.split())
    opens_prose = words < 6 and len(following) > _SHORTEST_PROSE and text[-1] != ":"
    return words < 4 or is_title_case(text) or opens_prose


def with_headings(blocks: list[Block]) -> list[Block]:
    """Mark the blocks that look like headings, unless the document marks headings itself."""
    body = [block for block in blocks if not block.left_out]
    if any(block.is_heading for block in body):
        return blocks
    marked = iter(_marked_headings(body))
    return [block if block.left_out else next(marked) for block in blocks]


def _marked_headings(blocks: list[Block]) -> list[Block]:
    blocks = [block._replace(is_item=block.is_item or is_labelled(block.text)) for block in blocks]
    texts = [block.text for block in blocks]
    looks = [
        not block.is_item and _looks_like_heading(block.text, following)
        for block, following in zip(blocks, [*texts[1:], ""], strict=False)
    ]
    # Several heading-like blocks in a row are a table's first cells, unless they lead into prose.
    is_heading, marked = False, []
    for n in reversed(range(len(blocks))):
        in_a_row = looks[n - 1 : n] == [True] or looks[n + 1 : n + 2] == [True]
        leads = is_heading or (
            n + 1 < len(blocks) and (ends_sentence(texts[n + 1]) or blocks[n + 1].is_item)
        )
        is_heading = looks[n] and (leads or not in_a_row)
        marked.append(blocks[n]._replace(is_heading=is_heading))
    return marked[::-1]


def _prose_blocks(text: str) -> Iterator[Block]:
    """Yield the headings, table rows, items and paragraphs of text that has no code fence."""
    header_row = ""
    for run, following in pairwise([*_runs(text), ""]):
        if _is_row(run) and "\n" not in run:
            if any(map(str.isalnum, run)):
                row = run.strip("| \t")
                is_header = _is_row(following) and not any(map(str.isalnum, following))
                left_out = Omission.FRAGMENT if is_header and not header_row else None
                yield Block(row, is_item=True, left_out=left_out, header_row=header_row)
                header_row = header_row or " ".join(row.replace("\t", " | ").split())
            continue
        header_row = ""
        if marker := _HEADING_MARKER.match(run):
            yield Block(run[marker.end() :], True)
        elif any(map(str.isalpha, run)):
            is_underlined = _RULE.match(following) and "\n" not in run and not ends_sentence(run)
            is_item = bool(_ITEM_MARKER.match(run))
            yield Block(_without_marker(run), bool(is_underlined), is_item=is_item)


def read_plain(text: str) -> list[Block]:
    """Return blocks that are each a slice of the text."""
    blocks: list[Block] = []
    for number, part in enumerate(_FENCED.split(text)):
        blocks += [Block(part, left_out=Omission.CODE)] if number % 2 else _prose_blocks(part)
    return blocks


def body_spans(text: str) -> Iterator[Span]:
    """Yield the spans of the text's paragraphs, items and rows."""
    end = 0
    for block in read_plain(text):
        start = text.index(block.text, end)
        end = start + len(block.text)
        if not block.is_heading and not block.left_out:
            yield start, end


def read(file: DocumentFile) -> list[Block]:
    return read_plain(file.text())
