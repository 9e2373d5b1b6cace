"""What `QuestionGenerator` needs of a model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Protocol

from ..nets.storage import Stored
from ..text.reading import Passage
from ..text.sentences import Span

if TYPE_CHECKING:
    from ..kinds.distractors.stem import Stem


class Request(NamedTuple):
    place: str
    """For messages."""
    passage: Passage
    answer: Span | None = None


class Draws(NamedTuple):
    """One record's requests. One that is to have several questions is listed as often."""

    requests: list[Request]
    seed: int


class Item(NamedTuple):
    """One question. Its spans are of its passage's paragraph."""

    question: str
    merit: float
    """Ranks it among the same model's questions."""
    context: Span
    answer: Span | None = None
    score: float | None = None
    choices: tuple[str, ...] | None = None


class Asker(Protocol):
    at_once: ClassVar[int]
    """Enough requests to fill its batches; few enough to keep memory flat and show progress."""
    breadth: int
    """How many sentences it can afford to try for each question that is wanted."""
    takes_answers: bool
    finds_answers: ClassVar[bool]
    why_few: str
    """Why a document may have fewer questions than were asked for."""

    @classmethod
    def load(cls, stored: Stored, beam: int | None, device: str, int8: bool) -> "Asker": ...

    def one_each(self, requests: Sequence[Request]) -> list[Item]:
        """Whatever it is worth."""

    def worth_asking(self, requests: Sequence[Request]) -> list[list[Item]]: ...

    def sampled(self, draws: Sequence[Draws]) -> list[list[Item]]:
        """Unchecked. A record's questions depend on its own draws alone."""

    def choices(self, stems: Sequence["Stem"]) -> list[tuple[str, ...] | None]:
        """With the answer among them, or None where it finds too few that are fair."""
