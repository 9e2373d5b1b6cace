"""The kinds of quiz item. The command, the server, the page and the outputs all read this list."""

from .base import Kind
from .choice import MultipleChoice
from .cloze import Cloze
from .short import ShortAnswer

KINDS: dict[str, Kind] = {
    "short": ShortAnswer(),
    "choice": MultipleChoice(),
    "cloze": Cloze(),
}
DEFAULT_KIND = "short"
