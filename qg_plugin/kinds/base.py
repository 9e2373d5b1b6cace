"""What every kind of item must say and do."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..records import Item, Request

if TYPE_CHECKING:
    from ..backends.base import Backend

Checked = Sequence[tuple[Request, list[Item]]]
"""Requests, each with those of its items that passed the checks."""


class Kind:
    """Turns checked question-and-answer pairs into quiz items of one form."""

    label: str
    """What the page and `--help` call it."""
    also_needs = ""
    """Ends the message "no more passed the checks" with what else an item needed."""
    one_per_sentence = False
    """Whether a second item from a sentence would be given away by the first."""
    has_answer_line = False
    """Whether a printed quiz leaves a line to write the answer on."""

    def suits(self, backend: "Backend") -> bool:
        """Tell whether the backend can make items of this kind."""
        return backend.finds_answers

    def shape(self, backend: "Backend", checked: Checked) -> list[list[Item]]:
        """Return the items for each request, without the pairs that do not make one."""
        raise NotImplementedError
