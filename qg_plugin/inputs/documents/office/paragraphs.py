"""What Office's fonts, captions and text boxes add to the reading of a paragraph."""

import re
from functools import lru_cache
from itertools import groupby
from string import ascii_letters

from ....records import Omission
from ....text.sentences import ends_sentence
from ..blocks import FORMULA, is_code_font
from ..paragraphs import Paragraph
from ..runs import PICTURE, Run, Style, gathered

# Symbol fonts draw these in place of the characters with the same codes.
_SYMBOL_FONTS = {
    "symbol": str.maketrans(
        ascii_letters + "-£¥«¬\xad®¯³´¸¹º»·×¢Þ",
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ−≤∞↔←↑→↓≥×÷≠≡≈•⋅′⇒",
    ),
    "wingdings": str.maketrans("ßàáâçèð JKL", "←→↑↓←→→ ☺😐☹"),
}
_SAME_IN_SYMBOL = frozenset(" !#%&()*+,./0123456789:;<=>?[]_{|}°±\t\n")
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")
_CAPTION_LABEL = re.compile(r"^\w+\.? [A-Z]?[\d.‑–-]*\d(?:\s?[.:–—-]+\s*|\s+(?=[A-Z]))")
_TABBED_FIGURES = re.compile(r"[^\t]{1,40}(?:\t\s*[$£€]?\d\S* *){3,}")
_LONGEST_SENTENCE_HEADING = 100
_FEWEST_WORDS_IN_A_BOX = 5
"""A text box with fewer words is a label in a drawing."""


def _as_drawn(text: str, font: str) -> str:
    """Return the characters that the font draws, with `FORMULA` for any that is unknown."""
    if (table := _SYMBOL_FONTS.get(font := font.lower())) is None:
        return text if text.isascii() else _PRIVATE_USE.sub(FORMULA, text)
    same = _SAME_IN_SYMBOL if font == "symbol" else "\t\n"
    codes = (ord(one) - 0xF000 * ("\uf000" <= one <= "\uf0ff") for one in text)
    return "".join(
        chr(
            table.get(code)
            or (
                code
                if chr(code) in same or 255 < code < 0xE000 or chr(code) == PICTURE
                else ord(FORMULA)
            )
        )
        for code in codes
    )


@lru_cache(maxsize=1024)
def _with_code(style: Style) -> Style:
    return style._replace(is_code=is_code_font([style.font]))


def _styled(one: Paragraph, style: Style) -> Paragraph:
    if style.is_caption and not one.left_out:
        if not ends_sentence(one.text):
            return one._replace(left_out=Omission.FIGURE)
        text = _CAPTION_LABEL.sub("", one.text) or one.text
        return one._replace(text=text, terms=tuple(term for term in one.terms if term in text))
    # Contracts and standards number their clauses with heading styles.
    is_long = one.is_heading and len(one.text) > _LONGEST_SENTENCE_HEADING
    if is_long and (ends_sentence(one.text) or (one.is_item and not one.is_bold)):
        return one._replace(is_heading=False)
    return one


def drawn(runs: list[Run], style: Style) -> list[Paragraph]:
    """Gather a paragraph's runs as their fonts draw them."""
    joined = [
        Run(_as_drawn("".join(run.text for run in same), one.font), _with_code(one))
        for one, same in groupby(runs, lambda run: run.style)
    ]
    if _TABBED_FIGURES.fullmatch("".join([run.text for run in joined]).strip()):
        return [  # Figures mean nothing without their headers.
            one._replace(left_out=one.left_out or Omission.FIGURE)
            for one in gathered(joined, style)
        ]
    return [_styled(one, style) for one in gathered(joined, style)]


def text_box(paragraphs: list[Paragraph]) -> list[Paragraph]:
    """Mark a text box's paragraphs. A bold label in one does not head the text that follows it."""
    text = " ".join(one.text for one in paragraphs[:_FEWEST_WORDS_IN_A_BOX])
    if len(text.split()) < _FEWEST_WORDS_IN_A_BOX and not ends_sentence(text):
        return [
            one if one.is_heading or one.left_out else one._replace(left_out=Omission.FIGURE)
            for one in paragraphs
        ]
    return [one._replace(is_item=one.is_item or one.is_bold) for one in paragraphs]
