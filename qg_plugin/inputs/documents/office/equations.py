"""Office's equations (OMML), as text where they read rightly on one line."""

import re
from unicodedata import normalize

from ..blocks import FORMULA
from ..formulas import script, whole_or_hole
from .package import Element, children, local_name

_MATH_LETTER = re.compile("[ℎ\U0001d400-\U0001d7ff]")
_GROUPS = frozenset("m oMath e r sub sup box ins".split())


def _setting(element: Element, name: str, default: str) -> str:
    found = element.find(f"{{*}}dPr/{{*}}{name}")
    return default if found is None else next(iter(found.values()), default)


def _text(name: str, element: Element) -> str:
    if name == "t":
        return _MATH_LETTER.sub(lambda letter: normalize("NFKC", letter[0]), element.text or "")
    if name == "del" or name.startswith("bookmark"):
        return ""
    parts = [_text(*child) for child in children(element) if not child[0].endswith("Pr")]
    if name in _GROUPS:
        return "".join(parts)
    if name == "d":
        inside = _setting(element, "sepChr", "|").join(parts)
        return _setting(element, "begChr", "(") + inside + _setting(element, "endChr", ")")
    if name in ("sSup", "sSub") and len(parts) == 2:
        return parts[0] + script(parts[1], is_raised=name == "sSup")
    return FORMULA


def equation_text(element: Element) -> str:
    """Return the equation as text, or `FORMULA` if it is displayed or needs its layout."""
    return whole_or_hole(_text(local_name(element.tag), element))
