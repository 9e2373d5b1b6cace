"""What every kind of document is read into."""

import re
from collections.abc import Iterable

MONOSPACED = re.compile(
    r"(?i)mono(?!type)|courier|consol|menlo|monaco|typewriter|cm\w?tt|sftt|code\b"
)
"""Matches the name of a font that code is set in."""
# The first alternative is a terminal's code for a colour or for moving its cursor.
_INVISIBLE = re.compile(
    "\x1b\\[[0-9;?]*[A-Za-z]|[\0-\x08\x0e-\x1f\xad\u200b\ufeff\ufffe\ud800-\udfff]"
)
_NOTE_MARK = re.compile(r"(?<=[.,;!?”])[⁰¹²³⁴⁵⁶⁷⁸⁹]+")
_LIGATURES = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl"})
# Most text has none of the characters that those three change.
_UNTIDY = re.compile("[\0-\x08\x0e-\x1f\xad\u200b\ufeff\ufffe\ud800-\udfff⁰¹²³⁴-⁹ﬀ-ﬄ]")
_CODE = re.compile(
    r"^(?:\$ |>>> |#include|//|/\*)|^[\w.]+\(.*\)(?:;|\s*#.*)?$"
    r"|^[\w.\[\]]+ ?[:+]?= ?[^ ]+$|[{}]$|\);$"
    r"|^[a-z_][\w.]{2,} = [\w.]{3,}\(.*\)$|^[a-z][\w-]+ --?[a-z][^:,]*[^.:,]$"
    r"|^(?:sudo )?(?:apt|apt-get|yum|dnf|brew|pip3?|npm|conda) install(?: [^ :]*[^ .:]){1,3}$"
)
FORMULA = "\ufffc"
"""Stands for a formula whose text could not be read. Its sentence is not asked about."""
SUPERSCRIPTS = str.maketrans("0123456789+-−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻")
"""As plain digits, 10⁶ would be 106."""


def tidy(text: str) -> str:
    """On one line, and without what only a typesetter needs."""
    if _UNTIDY.search(text):
        text = _NOTE_MARK.sub("", _INVISIBLE.sub("", text)).translate(_LIGATURES)
    return " ".join(text.split())


def is_code(line: str) -> bool:
    """For where no font or markup shows it."""
    return len(line) < 200 and bool(_CODE.search(line))


def is_code_font(fonts: Iterable[str | None]) -> bool:
    return {bool(MONOSPACED.search(font or "")) for font in fonts} == {True}
