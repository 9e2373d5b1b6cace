"""Defines the search settings. `qg ask` and fairseq's commands share these defaults."""

from dataclasses import dataclass

from ..errors import QGError

MAX_BEAM = 100
SHARDS = 2
"""Where results depend on the batch, work is cut into this many shards, on any number of cores."""


@dataclass(frozen=True)
class SearchSettings:
    """The settings of beam search. Lengths count words, without EOS."""

    beam: int = 5
    length_penalty: float = 1.0
    """A finished question's log probability is divided by its length to this power."""
    question_mark_penalty: float = 1.5
    """This is taken off the log probability of "?".

    Search otherwise ends questions before they say what they are about. A length penalty does
    little, as it only ranks those that have ended.
    """
    no_repeat_ngram: int = 2
    min_length: int = 1
    max_length: int = 40
    int8: bool = True
    """On a CPU, multiply in 8 bits where a question then still does not depend on its batch."""

    def __post_init__(self) -> None:
        if not 1 <= self.beam <= MAX_BEAM:
            raise QGError(f"the beam must be from 1 to {MAX_BEAM}, not {self.beam}")
        if self.min_length > self.max_length:
            raise QGError(f"the minimum length, {self.min_length}, is over the maximum")
