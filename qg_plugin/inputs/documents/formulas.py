"""Writes exponents and indices on the line, for formatted text, TeX, MathML and Office alike."""

import re

from ...languages import ENGLISH
from .blocks import FORMULA, SUPERSCRIPTS

NOTE_NUMBERS = re.compile(r"[\d\s,–-]+")
_ABOVE = SUPERSCRIPTS | str.maketrans("abcdeijkmnprstxyT", "ᵃᵇᶜᵈᵉⁱʲᵏᵐⁿᵖʳˢᵗˣʸᵀ")
_BELOW = str.maketrans("0123456789+-−aehijklmnoprstuvx", "₀₁₂₃₄₅₆₇₈₉₊₋₋ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜᵤᵥₓ")
_SIGNED_NUMBER = re.compile(r"\W*\d*\W*")


def script(text: str, is_raised: bool) -> str:
    """Return a formula's exponent or index in small characters, or `FORMULA` if there are none."""
    table = _ABOVE if is_raised else _BELOW
    return text.translate(table) if table.keys() >= set(map(ord, text)) else FORMULA


def whole_or_hole(text: str) -> str:
    """Return a formula's text only if all of it could be written."""
    return text if text.strip() and FORMULA not in text else FORMULA


def raised(text: str) -> str:
    """Write prose that is set above the line so that it is not read as part of its base."""
    word = text.strip()
    if word in ENGLISH.raised_suffixes:
        return text
    if NOTE_NUMBERS.fullmatch(word) or _SIGNED_NUMBER.fullmatch(word[:20]):
        return text.translate(SUPERSCRIPTS)
    return text.replace(word, f"^{word}" if word.isalnum() else f"^({word})")
