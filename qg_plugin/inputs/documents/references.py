"""Finds reference lists by the look of their entries, with or without a heading."""

import re
from collections.abc import Iterator
from enum import IntEnum

from ...languages import ENGLISH
from ...languages.language import any_of
from ...records import Block
from ...text.sentences import ends_sentence

_YEAR = re.compile(r"\b(?:1[5-9]|20)\d\d[a-z]?\b")
# In a sentence a year follows a word, but in an entry it follows a stop.
_CITED_YEAR = re.compile(
    rf"\({_YEAR.pattern}\)|\. .*[.,] (?:[A-Z][\w.]* )?{_YEAR.pattern}|[.,] {_YEAR.pattern}\. "
)
_NAME = r"(?:(?:van|von|de[rnl]?) ){0,2}[A-ZÀ-Þ][\w'’-]+"
_AND = any_of(ENGLISH.name_joiners)
_AUTHORS = re.compile(
    rf"""(?x) (?: \[[^\]]{{1,30}}\]\ ? | \d{{1,3}}\.?\ ? )? (?:
        {_NAME} (?:\ {_NAME})? (?:
            ,\ [A-Z]\.                                              # Thorne, A.
          | ,?\ [A-Z]{{1,3}} (?:[,.:]|\ \()                         # Thorne AB,
          | ,\ {_NAME} (?:\ [A-Z])? [.(]                            # Thorne, Ansel.
          | \ et\ al\.? [,:]?\ ?\(?\d )                             # Thorne et al. 1999
      | (?:[A-Z]\.[ -]?){{1,3}} {_NAME} (?:[,.:]|\ (?:{_AND}|et))  # A. Thorne,
      | (?:{_NAME},?\ |[A-Z]\.\ |(?:{_AND})\ ){{1,30}}
        {_NAME}\.\ \(?\d{{4}}[a-z]?\)?\.                            # Al Thorne. 1999.
    )"""
)
# Where a work is found: its pages, volume, address or publisher.
_PLACE = re.compile(
    r"\d ?\([\d–-]+\) ?[:,]|\d ?; ?\d+ ?[:(]|(?i:\bdoi\b)|https?:"
    rf"|\d[:,] ?(?!\d{{4}}[-–]\d{{4}})\d+ ?[-–]+ ?\d|{ENGLISH.publication_words.pattern}"
)
_CITATION = re.compile(
    rf"""(?x) (?:cf\.\ |^[“"][^“”"]+[”"],?\ )? {_NAME} (?:,?\ (?:(?:&|{_AND})\ )?{_NAME}){{0,5}}
    (?:\ et\ al\.?)? (?:,\ |,?\ \() {_YEAR.pattern} (?:,\ pp?\.?\ ?\d+)?"""
)
_SURELY_CITED = re.compile(r'^[“"]| & | et al')
_STOP = re.compile(r"[.,:;)](?= |$)")
# An entry may be cut into a few blocks, and a few entries may have nothing that gives them away.
_LONGEST_GAP, _FEWEST_WITHOUT_HEADING = 4, 3


class _Look(IntEnum):
    """How much a block looks like an entry of a reference list."""

    PROSE = 0
    NEUTRAL = 1
    LIKELY = 2
    CERTAIN = 3


def is_prose(text: str) -> bool:
    """Tell whether a text has the verbs and pronouns that sentences have and titles lack."""
    if not (signs := ENGLISH.verbs_and_pronouns):
        return ends_sentence(text)
    words = text[:1000].split()
    return sum(map(signs.__contains__, words)) >= max(1, len(words) / 22)


def is_citation(text: str) -> bool:
    """Tell whether a line of a slide or a reading list only names some works."""
    if not _YEAR.search(text):
        return False
    rest, count = _CITATION.subn("", text)
    is_bare = count and not any(map(str.isalpha, rest))
    # One name and a year may as well be a note, such as "Waterloo, 1815".
    if is_bare and (_SURELY_CITED.search(text) or (count > 1 and "(" in text)):
        return True
    return bool(ENGLISH.credited_work.search(text)) and not is_prose(text)


def _look(text: str, has_heading: bool = False) -> _Look:
    text = text[:1000]
    has_year, has_authors = bool(_YEAR.search(text)), bool(_AUTHORS.match(text))
    words = text.count(" ") + 1
    is_clipped = len(_STOP.findall(text)) >= max(2, words / 6)
    if not (has_authors and has_year and is_clipped) and is_prose(text):
        return _Look.PROSE
    has_place = bool(_PLACE.search(text))
    signs = has_year + has_authors + has_place
    if signs == 3 and is_clipped:
        return _Look.CERTAIN
    if signs >= 2 and (is_clipped or has_heading):
        return _Look.LIKELY
    if words > 30 and not is_clipped:
        return _Look.PROSE
    is_cited = has_place or (is_clipped and _CITED_YEAR.search(text))
    return _Look.LIKELY if has_heading and is_cited else _Look.NEUTRAL


def _is_certain(text: str) -> bool:
    """Most blocks fail the first test at once, which keeps ordinary sections quick."""
    return bool(_AUTHORS.match(text[:400])) and _look(text) is _Look.CERTAIN


def _runs(looks: list[_Look]) -> Iterator[list[int]]:
    """Yield the indices of each run of likely entries that are close together."""
    run: list[int] = []
    for n in (n for n, look in enumerate(looks) if look >= _Look.LIKELY):
        if run and n - run[-1] > _LONGEST_GAP + 1:
            yield run
            run = []
        run.append(n)
    yield from [run] if run else []


def find_entries(blocks: list[Block], has_heading: bool) -> Iterator[int]:
    """Yield the indices of the entries in a section. `has_heading` if its heading names a list."""
    if not (has_heading or any(_is_certain(block.text) for block in blocks)):
        return
    looks = [_look(block.text, has_heading) for block in blocks]
    end = 0
    for run in _runs(looks):
        is_headed = has_heading and (
            run[0] - end <= _LONGEST_GAP or _Look.PROSE not in looks[end : run[0]]
        )
        start, end = end if is_headed else run[0], run[-1] + 1
        certain = [n for n in run if looks[n] is _Look.CERTAIN]
        is_dense = len(run) >= max(_FEWEST_WITHOUT_HEADING, (end - start) / 2.5)
        if not (is_headed or (certain and is_dense)):
            yield from (
                n for n in certain if len(blocks[n].text) < 400 and not is_prose(blocks[n].text)
            )
            continue
        is_long = len(run) > 2 * _FEWEST_WITHOUT_HEADING
        if is_long and len(blocks) - end <= _LONGEST_GAP and _Look.PROSE not in looks[end:]:
            end = len(blocks)
        # A title may read as a sentence, but it is short and stands among entries.
        for n in range(start, end):
            is_title = is_long and n > run[0] and len(blocks[n].text) < 300
            if looks[n] is not _Look.PROSE or is_title:
                yield n
