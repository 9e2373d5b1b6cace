"""The kinds of quiz item. The command, the server, the page and the outputs all read this list."""

from .base import Kind
from .choice import MultipleChoice
from .cloze import Cloze
from .explain import Explain
from .short import ShortAnswer
from .term import Term
from .truefalse import TrueOrFalse

KINDS: dict[str, Kind] = {
    "short": ShortAnswer(),
    "choice": MultipleChoice(),
    "cloze": Cloze(),
    "truefalse": TrueOrFalse(),
    "explain": Explain(),
    "term": Term(),
}
DEFAULT_KIND = "short"
