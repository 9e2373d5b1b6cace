"""Defines the lexicon: a fairseq dictionary of every annotated token in the data.

It loses nothing of the text. Its ids serve only for storage and printing.
"""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from fairseq.data import Dictionary
from torch import Tensor

from ..text.sentences import Span
from ..text.tokens import Token, join_line
from ..training.prepared import (
    SENTENCE_END,
    SENTENCE_START,
    check_format,
    from_symbol,
    opens_answer,
    to_symbol,
)


class Lexicon(Dictionary):
    """A dictionary that only grows, as fairseq-interactive prints ids long after it gets them."""

    def __init__(self) -> None:
        super().__init__()
        self._parsed: dict[bool, dict[int, Token | None]] = {False: {}, True: {}}

    def load_prepared(self, path: Path) -> None:
        """Load the dictionary that `qg prepare` wrote, unless one is loaded already."""
        if len(self) == self.nspecial:
            self.add_from_file(str(path))
            check_format(self.symbols, str(path))

    def sentence_span(self, ids: Sequence[int]) -> Span | None:
        """Return the positions of the sentence's opening and closing markers, if `ids` has them."""
        try:
            return ids.index(self.indices[SENTENCE_START]), ids.index(self.indices[SENTENCE_END])
        except (KeyError, ValueError):
            return None

    def tokens(self, ids: Sequence[int]) -> list[Token]:
        """Return the tokens without markers, padding and EOS.

        Tokens outside a marked sentence get `aside`, and those of a marked answer get `in_answer`.
        """
        start, end = self.sentence_span(ids) or (0, len(ids))
        tokens, in_answer = [], False
        for part, aside in ((ids[:start], True), (ids[start:end], False), (ids[end:], True)):
            parsed = self._parsed[aside]
            for index in part:
                if index not in parsed:
                    token = from_symbol(self.symbols[index])
                    parsed[index] = token and token._replace(aside=aside)
                if token := parsed[index]:
                    tokens.append(token._replace(in_answer=True) if in_answer else token)
                elif (
                    index >= self.nspecial
                    and (opens := opens_answer(self.symbols[index])) is not None
                ):
                    in_answer = opens
        return tokens

    def intern(self, tokens: Iterable[Token]) -> list[int]:
        """Return the tokens' ids followed by EOS, adding any token that is new."""
        return [*(self.add_symbol(to_symbol(token)) for token in tokens), self.eos()]

    def string(self, tensor: Tensor, *_args: Any, **_kwargs: Any) -> str:
        """Return the finished text, which fairseq prints in its S-, T-, H- and D- lines."""
        return join_line(token for token in self.tokens(tensor.tolist()) if not token.aside)
