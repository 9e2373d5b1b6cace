"""Mends what faulty fonts give: wrong sizes, and gibberish in place of letters."""

import re
from collections import defaultdict
from statistics import median

from ....languages import ENGLISH
from ..blocks import FORMULA
from .words import Font, Word

# A word in another script, or one with a vowel and no long run of consonants.
_SPELLED = re.compile(
    r"""[("'“‘\[]*(?:[^\W\d]*[^\W\0-\x7f][^\W\d]*|(?=\w*?[aeiouyAEIOUY])"""
    r"""(?!\w*?(?i:[b-df-hj-np-tv-xz]{5}))(?:[A-Z]?[a-z]+|[A-Z]{2,}))"""
    r"""(?:[-–/'’.][^\W_]*)*[)"'”\].,;:!?]*"""
)
_NUMBER = re.compile(r"[-(\[$]?\d[\d.,:/-]*[%)\].,;:]*")
# A font that numbers its glyphs in the order of their first use starts with these.
_FIRST_CODES = re.compile('[!"#$&]')
# TeX's symbol font has these at the places of digits.
_TEX_SYMBOLS = {"6=": "≠", "0": "′"}
_LETTER, _CONSONANTS = re.compile(r"[^\W\dA-Z_]"), "bcdfghjklmnpqrstvwxz"
_SAMPLE = 40


def spelled_share(words: list[str]) -> float:
    """Return the share of a sample of words, numbers aside, that could be of some language."""
    sample = [word for word in words[:: 1 + len(words) // _SAMPLE] if not _NUMBER.fullmatch(word)]
    spelled = sum(len(word) for word in sample if 1 < len(word) < 200 and _SPELLED.fullmatch(word))
    return spelled / sum(map(len, sample)) if sample else 1.0


def _is_gibberish(font: Font, is_unmapped: bool, texts: list[str]) -> bool:
    """Tell by a page's words in one font. A font with a map gets the benefit of the doubt."""
    if font.is_math and any(map(_FIRST_CODES.match, texts)):
        return True
    if is_unmapped:
        return font.is_math or spelled_share(texts) < 0.5
    if font.is_math or font.is_code or len(texts) < 20:
        return False
    sample = texts[:: 1 + len(texts) // _SAMPLE]
    if sum(len(text) > 1 and text in ENGLISH.stop_words for text in sample) > len(sample) / 20:
        return False
    # Variables, abbreviations and units are not words either, but they are short or have digits.
    long = [text for text in texts[:400] if len(text) > 3 and "://" not in text]
    wordy = [text for text in long if sum(map(str.isdigit, text)) < len(text) / 3]
    if len(wordy) < max(15, len(texts[:400]) / 3):
        return False
    letters = _LETTER.findall("".join(wordy))
    has_few_vowels = sum(letter in _CONSONANTS for letter in letters) > max(80, 0.76 * len(letters))
    return has_few_vowels or spelled_share(wordy) < 0.35


def blank_gibberish(words: list[Word]) -> None:
    """Put holes in place of the words of each font that comes out as gibberish on this page."""
    by_font = defaultdict(list)
    for word in words:
        by_font[word.font, word.is_unmapped].append(word)
    for (font, is_unmapped), listed in by_font.items():
        if _is_gibberish(font, is_unmapped, [word.text for word in listed]):
            for word in listed:
                symbol = _TEX_SYMBOLS.get(word.text) if "CMSY" in font.name else None
                word.text = symbol or FORMULA * len(word.text)


def mend_sizes(words: list[Word]) -> None:
    """Mend the sizes that a bitmap font does not give, or that OCR guesses for each line."""
    if tiny := [word for word in words if word.size < 2]:
        # A letter is about half an em wide.
        guesses = [2.1 * (word.right - word.left) / len(word.text) for word in tiny]
        sizes = [word.size for word in words if word.size >= 2]
        size = max(2, round(median(sizes if len(sizes) > len(tiny) else guesses)))
        for word, guess in zip(tiny, guesses, strict=True):
            word.size = size if guess > 3 * word.size else word.size
    if words and words[len(words) // 2].font.is_ocr:
        usual = median(word.size for word in words)
        for word in words:
            word.size = usual if 0.6 * usual < word.size < 1.2 * usual else word.size
