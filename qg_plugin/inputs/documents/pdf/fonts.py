"""Mends what faulty fonts give: wrong sizes, and gibberish in place of letters."""

import re
from collections import defaultdict
from statistics import median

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
_SAMPLE = 60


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
        return spelled_share(texts) < 0.5
    if font.is_math or font.is_code or sum(map(len, texts)) < 150 or spelled_share(texts) > 0.35:
        return False
    # Variables, abbreviations and units are not words either, but they are short or have digits.
    long = [text for text in texts if len(text) > 3 and "://" not in text]
    wordy = [text for text in long if sum(map(str.isdigit, text)) < len(text) / 3]
    return len(wordy) > max(12, len(texts) / 3) and spelled_share(wordy) < 0.35


def without_gibberish(words: list[Word]) -> list[Word]:
    """Put holes in place of the words of each font that comes out as gibberish on this page."""
    texts = defaultdict(list)
    for word in words:
        texts[word.font, word.is_unmapped].append(word.text)
    faulty = {key for key, listed in texts.items() if _is_gibberish(*key, listed)}
    if not faulty:
        return words
    return [
        word._replace(text=FORMULA * len(word.text))
        if (word.font, word.is_unmapped) in faulty
        else word
        for word in words
    ]


def with_even_sizes(words: list[Word]) -> list[Word]:
    """Mend the sizes that a bitmap font does not give, or that OCR guesses for each line."""
    if any(word.size < 2 for word in words):
        # A letter is about half an em wide.
        guesses = [2.1 * (word.right - word.left) / len(word.text) for word in words]
        sizes = [word.size for word in words if word.size >= 2]
        size = max(2, round(median(sizes if len(sizes) > len(words) / 2 else guesses)))
        words = [
            word._replace(size=size) if word.size < 2 and guess > 3 * word.size else word
            for word, guess in zip(words, guesses, strict=True)
        ]
    if words and words[len(words) // 2].font.is_ocr:
        size = median(word.size for word in words)
        return [w._replace(size=size) if 0.6 * size < w.size < 1.2 * size else w for w in words]
    return words
