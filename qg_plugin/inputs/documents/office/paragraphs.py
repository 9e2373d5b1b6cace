"""Turns a paragraph's runs of formatted text into blocks."""

import re
from itertools import groupby
from string import ascii_letters
from typing import NamedTuple

from ....records import Block, Omission
from ....text.keys import fold, is_function_word
from ..blocks import FORMULA, SUPERSCRIPTS, ends_sentence, is_code_font, tidy
from ..plain import is_title_case, unwrapped
from .styles import Style

PICTURE = "\0picture"
"""The text of a run that is a picture. It leaves a hole only if it stands inside a sentence."""
# Symbol fonts draw these in place of the characters with the same codes.
_SYMBOL_FONTS = {
    "symbol": str.maketrans(
        ascii_letters + "-£¥«¬\xad®¯³´¸¹º»·×¢Þ",
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ−≤∞↔←↑→↓≥×÷≠≡≈•⋅′⇒",
    ),
    "wingdings": str.maketrans("ßàáâçèð ", "←→↑↓←→→ "),
}
_SAME_IN_SYMBOL = frozenset(" !#%&()*+,./0123456789:;<=>?[]_{|}°±\t\n")
_PRIVATE_USE = re.compile("[\ue000-\uf8ff]")
_BULLET = re.compile(f"^\\s*[{FORMULA}☐☑☒]\t")
_RAISED_SUFFIX = re.compile(r"st|nd|rd|th|TM|\W*")
_NOTE_NUMBERS = re.compile(r"[\d\s,–-]+")
_BRACKETED_NUMBER = re.compile(r"\s*[\[「]\d")
_GAP = re.compile(r"(?<=[\w,]) {4,}(?=[a-z,.])")
_CAPTION_LABEL = re.compile(r"^\w+\.? [A-Z]?[\d.‑–-]*\d(?:\s?[.:–—-]+\s*|\s+(?=[A-Z]))")
_MOST_TERMS, _LONGEST_TERM = 100, 80
_LONGEST_BOLD_HEADING, _LONGEST_SENTENCE_HEADING = 80, 100
_MOSTLY = 0.85
_RAISED_PHRASE = 6
"""So many words above the line are small print, and no exponent."""
_FEWEST_WORDS_IN_A_BOX = 5
"""A text box with fewer words is a label in a drawing."""


class Run(NamedTuple):
    text: str
    style: Style


def _as_drawn(text: str, font: str) -> str:
    """Return the characters that the font draws, with `FORMULA` for any that is unknown."""
    if (table := _SYMBOL_FONTS.get(font := font.lower())) is None:
        return text if text.isascii() else _PRIVATE_USE.sub(FORMULA, text)
    same = _SAME_IN_SYMBOL if font == "symbol" else "\t\n"
    codes = (ord(one) - 0xF000 * ("\uf000" <= one <= "\uf0ff") for one in text)
    return "".join(
        chr(table.get(code) or (code if chr(code) in same or 255 < code < 0xE000 else ord(FORMULA)))
        for code in codes
    )


def raised(text: str) -> str:
    """Write an exponent so that it is not read as part of its base."""
    word = text.strip()
    if _RAISED_SUFFIX.fullmatch(word) or not any(map(str.isalpha, word)):
        return text.translate(SUPERSCRIPTS)
    return text.replace(word, f"^{word}" if word.isalnum() else f"^({word})")


def _hangs(text: str) -> bool:
    """Whether the text stops at a word, such as "is" or "the", that calls for more."""
    last = text[-30:].split()[-1:]
    return bool(last) and last[0].isalpha() and is_function_word(fold(last[0]))


def _is_note_mark(text: str, style: Style, before: str) -> bool:
    """Whether text above or below the line points to a note, and is no exponent or index."""
    if _BRACKETED_NUMBER.match(text):
        return True
    follows_stop = before[-1:] in ".,;:!?”" and bool(_NOTE_NUMBERS.fullmatch(text))
    return style.is_raised and (style.is_link or style.is_citation or follows_stop)


def _shown(runs: list[Run]) -> list[Run]:
    """Join runs of the same style, and spell out their symbols, exponents and pictures."""
    shown: list[Run] = []
    pictures, before = [], ""
    for (style, is_picture), same in groupby(runs, lambda run: (run.style, run.text == PICTURE)):
        text = " " if is_picture else _as_drawn("".join(run.text for run in same), style.font)
        if is_picture:
            pictures.append((len(shown), before.rstrip()))
        elif (style.is_raised or style.is_lowered) and len(text.split()) < _RAISED_PHRASE:
            if _is_note_mark(text, style, before):
                text = " " * text.endswith(" ")
            elif style.is_raised:
                text = raised(text)
        shown.append(Run(text, style))
        before = (before + text)[-80:]
    for position, lead in pictures:
        after = "".join(run.text for run in shown[position + 1 : position + 4]).strip()
        is_inside = lead and not ends_sentence(lead) and (after or _hangs(lead))
        # A picture that opens a line is a bullet, unless it is the subject of a sentence.
        if is_inside or (after[:1].islower() and ends_sentence(before.rstrip())):
            shown[position] = shown[position]._replace(text=FORMULA)
    return shown


def _share(runs: list[Run], attribute: str) -> float:
    """Return the share of the text whose style has the attribute set."""
    marked = sum(len(run.text.strip()) for run in runs if getattr(run.style, attribute))
    return marked and marked / sum(len(run.text.strip()) for run in runs)


def is_term(text: str) -> bool:
    """Whether bold text can be a term, and is neither a figure, a letter nor a long passage."""
    return 1 < len(text) <= _LONGEST_TERM and any(map(str.isalpha, text))


def _bold_terms(runs: list[Run], text: str) -> list[str]:
    """Return the bold stretches of whole words. `text` is that of all the runs."""
    terms, end = [], 0
    for is_bold, same in groupby(runs, lambda run: run.style.is_bold or run.text.isspace()):
        start, end = end, end + sum(len(run.text) for run in same)
        edges = (text[max(edge - 1, 0) : edge + 1] for edge in (start, end))
        if is_bold and not any(len(edge) == 2 and edge.isalpha() for edge in edges):
            terms += [tidy(line).strip(' .,;:–—-“”"') for line in text[start:end].split("\n")]
    return list(dict.fromkeys(filter(is_term, terms)))[:_MOST_TERMS]


def _omission(runs: list[Run], line: str, style: Style) -> Omission | None:
    if ends_sentence(line) and not line.endswith('")'):
        return None
    if style.is_caption:
        return Omission.FIGURE
    if is_code_font(run.style.font for run in runs if run.text.strip()):
        return Omission.CODE
    return Omission.REFERENCE if _share(runs, "is_link") > _MOSTLY else None


def _is_formula(text: str) -> bool:
    return FORMULA in text and not any(map(str.isalpha, text))


def _text_blocks(runs: list[Run], style: Style) -> list[Block]:
    text = whole = "".join(run.text for run in runs)
    if style.has_insets and not style.is_heading:
        text = _GAP.sub(f" {FORMULA} ", text) + f" {FORMULA}" * _hangs(text)
    if not (line := tidy(text)):
        return []
    if _is_formula(line):
        return [Block(line, left_out=Omission.FORMULA)]
    # Contracts and standards number their clauses with heading styles.
    if style.is_heading and not (len(line) > _LONGEST_SENTENCE_HEADING and ends_sentence(line)):
        return [Block(tidy(line.replace(FORMULA, "")), is_heading=True)]
    if omission := _omission(runs, line, style):
        return [Block(line, left_out=omission)]
    if style.is_caption:
        texts = [_CAPTION_LABEL.sub("", line)]
    elif "\n" in text or not line[:2].isalpha():
        texts = list(filter(None, map(tidy, unwrapped(_BULLET.sub("• ", text)))))
    else:
        texts = [line]
    has_bullet = not line[0].isalnum() and not any(one[0] == line[0] for one in texts[:1])
    bold = _share(runs, "is_bold")
    terms = _bold_terms(runs, whole) if 0 < bold <= _MOSTLY else []
    return [
        Block(
            one,
            is_item=style.is_item or has_bullet,
            terms=(one,) if bold > _MOSTLY else tuple(term for term in terms if term in one),
            left_out=Omission.FORMULA if _is_formula(one) else None,
        )
        for one in texts
    ]


def paragraph_blocks(runs: list[Run], style: Style) -> list[Block]:
    """Return the paragraph's text, and then what was set aside from it.

    A block that is bold throughout is its own term until `finished` has seen it.
    """
    kept: list[Run] = []
    aside = []
    for omission, same in groupby(runs, lambda run: run.style.omission):
        if omission is None:
            kept += same
        elif text := tidy("".join(run.text for run in same if run.text != PICTURE)):
            aside.append(Block(text, left_out=omission))
    return (_text_blocks(_shown(kept), style) if kept else []) + aside


def is_bold(block: Block) -> bool:
    """Whether the block is bold throughout."""
    return block.terms == (block.text,)


def text_box(blocks: list[Block]) -> list[Block]:
    """Mark a text box's blocks. A bold label in one does not head the text that follows it."""
    text = " ".join(block.text for block in blocks[:_FEWEST_WORDS_IN_A_BOX])
    if len(text.split()) < _FEWEST_WORDS_IN_A_BOX and not ends_sentence(text):
        return [
            b if b.is_heading else b._replace(left_out=b.left_out or Omission.FIGURE)
            for b in blocks
        ]
    return [block._replace(is_item=True) if is_bold(block) else block for block in blocks]


def _is_label(text: str) -> bool:
    is_short = len(text) < _LONGEST_BOLD_HEADING and not ends_sentence(text)
    return is_short and (len(text.split()) < 7 or is_title_case(text))


def finished(blocks: list[Block]) -> list[Block]:
    """Make headings of bold labels, and mark the sentences that run through a displayed formula."""
    done: list[Block] = []
    last, follows_formula = None, False
    for block in blocks:
        if is_bold(block):
            is_heading = not (block.is_item or block.left_out) and _is_label(block.text)
            block = block._replace(terms=(), is_heading=is_heading)
        if block.left_out is Omission.FORMULA:
            if last is not None and not (lead := done[last]).is_heading:
                is_open = _hangs(lead.text) if lead.is_item else not ends_sentence(lead.text)
                is_open = is_open and not lead.text.endswith(":")
                done[last] = lead._replace(text=lead.text + f" {FORMULA}" * is_open)
            last, follows_formula = None, True
        elif not block.left_out:
            if follows_formula and block.text[:1].islower():
                block = block._replace(text=f"{FORMULA} {block.text}")
            last, follows_formula = len(done), False
        done.append(block)
    return done
