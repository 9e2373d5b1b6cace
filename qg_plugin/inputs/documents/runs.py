"""Gathers runs of formatted text into paragraphs, for Office's formats and for markup."""

import re
from functools import lru_cache
from itertools import groupby
from typing import Any, NamedTuple

from ...records import Omission
from ...text.keys import fold, is_function_word
from ...text.sentences import ends_sentence
from .blocks import FORMULA, tidy
from .formulas import NOTE_NUMBERS, raised
from .paragraphs import Paragraph, hangs
from .plain import is_labelled, unwrapped

PICTURE = "\ufffb"
"""Stands for a picture, which leaves a hole only if it is a word of a sentence."""
_PICTURES = re.compile(rf"{PICTURE}(?:\s*{PICTURE})*")
_BULLET = re.compile(f"^\\s*[{FORMULA}☐☑☒]\t")
_NOTE_MARK = re.compile(r"\s*(?:[\[「]|[*†‡§]+\s*$)")
_NUMBERED = re.compile(r"\s*[\[「]\d+[\]」]")
_GAP = re.compile(r"(?<=[\w,]) {4,}(?=[a-z,.])")
_MOST_TERMS, _LONGEST_TERM = 100, 80
_SHORTEST_WRAPPED_LINE = 60
_NEARLY_ALL = 0.85
_RAISED_PHRASE = 6
"""So many words above the line are small print, and no exponent."""

Properties = dict[str, Any]
"""The fields of a `Style` that one named style or one element sets."""


class Style(NamedTuple):
    """The formatting of a paragraph, or of a run of text within one."""

    is_heading: bool = False
    is_item: bool = False
    is_lead_in: bool = False
    is_caption: bool = False
    is_bold: bool = False
    is_code: bool = False
    is_link: bool = False
    is_citation: bool = False
    is_raised: bool = False
    is_lowered: bool = False
    is_hidden: bool = False
    is_struck: bool = False
    has_insets: bool = False
    """Whether small pictures or objects lie on its slide, perhaps over gaps in the text."""
    font: str = ""
    left_out: Omission | None = None
    """Set by what the text is part of, such as a tracked deletion or a table of contents."""

    @property
    def omission(self) -> Omission | None:
        """Why text in this style is set aside, if it is."""
        if self.is_hidden:
            return Omission.HIDDEN
        return Omission.DELETED if self.is_struck else self.left_out

    def updated(self, properties: Properties) -> "Style":
        return _updated(self, tuple(properties.items())) if properties else self


@lru_cache(maxsize=1024)
def _updated(style: Style, properties: tuple[tuple[str, Any], ...]) -> Style:
    return style._replace(**dict(properties))


class Run(NamedTuple):
    text: str
    style: Style


def _joined(runs: list[Run]) -> str:
    return "".join([run.text for run in runs])


def _on_the_line(runs: list[Run]) -> list[Run]:
    """Spell out the raised text that is an exponent, and drop that which points to a note."""
    shown: list[Run] = []
    for is_raised, group in groupby(runs, lambda run: run.style.is_raised):
        same = [run for run in group if not (run.style.is_lowered and _NUMBERED.match(run.text))]
        if not is_raised or not same or len((text := _joined(same)).split()) >= _RAISED_PHRASE:
            shown += same
            continue
        before, base = shown[-1] if shown else ("", Style())
        is_linked = not base.is_link and any(one.is_link or one.is_citation for _, one in same)
        follows_stop = before[-1:] in ".,;:!?”" and NOTE_NUMBERS.fullmatch(text)
        is_mark = is_linked or follows_stop or _NOTE_MARK.match(text)
        shown.append(Run(" " * text.endswith(" ") if is_mark else raised(text), same[0].style))
    return shown


def _picture(found: re.Match[str]) -> str:
    text, (start, end) = found.string, found.span()
    before, after = text[max(0, start - 80) : start].rstrip(), text[end : end + 80].strip()
    if before and not ends_sentence(before):
        is_word = hangs(before) or after[:1].islower() or after.startswith((".", ","))
    else:  # It is a bullet, unless it is the subject of a sentence.
        is_word = after[:1].islower() and ends_sentence(text[-80:].rstrip())
    return FORMULA if is_word else " "


def _is_mostly(runs: list[Run], attribute: str) -> bool:
    marked = [run for run in runs if getattr(run.style, attribute)]
    inside, total = (sum(len(run.text.strip()) for run in some) for some in (marked, runs))
    return inside > _NEARLY_ALL * total


def _bold_terms(runs: list[Run]) -> list[str]:
    """Return the bold stretches of whole words, but not figures, letters or long passages."""
    terms, text, end = [], _joined(runs), 0
    for is_bold, same in groupby(runs, lambda run: run.style.is_bold or run.text.isspace()):
        start, end = end, end + sum(len(run.text) for run in same)
        edges = (text[max(edge - 1, 0) : edge + 1] for edge in (start, end))
        if is_bold and not any(len(edge) == 2 and edge.isalpha() for edge in edges):
            terms += [tidy(line).strip(' .,;:–—-“”"') for line in text[start:end].split("\n")]
    worded = (term for term in terms if any(map(str.isalpha, term)) and FORMULA not in term)
    return [term for term in dict.fromkeys(worded) if 1 < len(term) <= _LONGEST_TERM][:_MOST_TERMS]


def _goes_on(line: str, following: str) -> bool:
    """Whether a line of wrapped prose stops in the middle of a sentence."""
    if ends_sentence(line) or line.endswith(":") or is_labelled(line):
        return False
    first = following.partition(" ")[0]
    return hangs(line) or not (first.istitle() and first != "I" and is_function_word(fold(first)))


def _lines(text: str, line: str, terms: list[str], has_links: bool) -> list[str]:
    """Split text at the line breaks that were meant, and take the bullets off."""
    lines = list(filter(None, map(tidy, unwrapped(_BULLET.sub("• ", text)))))
    # A line that ends early may have been filled by a link's address.
    is_wrapped = has_links or max(map(len, text.split("\n"))) >= _SHORTEST_WRAPPED_LINE
    if not (is_wrapped and (ends_sentence(line) or line.endswith(":"))) or "\n\n" in text:
        return lines
    groups = [lines[:1]]
    for following in lines[1:]:
        if groups[-1][-1] not in terms and _goes_on(groups[-1][-1], following):
            groups[-1].append(following)
        else:
            groups.append([following])
    return list(filter(None, map(" ".join, groups)))


@lru_cache(maxsize=1024)
def _anywhere(styles: frozenset[Style]) -> Style:
    """Return a style in which each switch is on if it is on in any of these."""
    return Style._make(map(any, zip(*styles, strict=True)))


def _shown(runs: list[Run], style: Style) -> list[Paragraph]:
    anywhere = _anywhere(frozenset([run.style for run in runs]))
    if anywhere.is_raised or anywhere.is_lowered:
        runs = _on_the_line(runs)
    if PICTURE in (text := _joined(runs)):
        text = _PICTURES.sub(_picture, text)
    if style.has_insets and not style.is_heading:
        text = _GAP.sub(f" {FORMULA} ", text) + f" {FORMULA}" * hangs(text)
    if not (line := tidy(text)):
        return []
    terms = _bold_terms(runs) if anywhere.is_bold else []
    looks = {
        name: getattr(anywhere, name) and _is_mostly(runs, name)
        for name in ("is_bold", "is_link", "is_code")
    }
    if (
        style.is_heading
        or style.is_lead_in
        or looks["is_code"]
        or ("\n" not in text and line[:2].isalpha())
    ):
        lines = [line]
    else:
        lines = _lines(text, line, terms, anywhere.is_link)
    has_bullet = not line[0].isalnum() and not any(one[0] == line[0] for one in lines[:1])
    looks |= {"is_item": style.is_item or has_bullet, "is_lead_in": style.is_lead_in}
    return [
        Paragraph(one, tuple(t for t in terms if t in one), None, style.is_heading, **looks)
        for one in lines
    ]


def gathered(runs: list[Run], style: Style) -> list[Paragraph]:
    """Return the text of a paragraph in this style, and then what was set aside from it."""
    kept: list[Run] = []
    aside = []
    for omission, same in groupby(runs, lambda run: run.style.omission):
        if omission is None:
            kept += same
        elif text := tidy(_joined(list(same)).replace(PICTURE, "")):
            aside.append(Paragraph(text, left_out=omission))
    return (_shown(kept, style) if kept else []) + aside
