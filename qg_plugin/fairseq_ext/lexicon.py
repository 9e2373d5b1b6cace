"""Every annotated token of the data, losslessly. Its ids are for storage and printing only."""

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
    """Append-only, because fairseq-interactive prints ids well after it was given them."""

    def __init__(self) -> None:
        super().__init__()
        self._parsed: dict[bool, dict[int, Token | None]] = {False: {}, True: {}}

    def load_prepared(self, path: Path) -> None:
        if len(self) == self.nspecial:
            self.add_from_file(str(path))
            check_format(self.symbols, str(path))

    def sentence_span(self, ids: Sequence[int]) -> Span | None:
        """From the marker that opens the sentence to the one that closes it, if `ids` has them."""
        try:
            return ids.index(self.indices[SENTENCE_START]), ids.index(self.indices[SENTENCE_END])
        except (KeyError, ValueError):
            return None

    def tokens(self, ids: Sequence[int]) -> list[Token]:
        """Without markers, padding and EOS. Tokens outside a marked sentence are set aside."""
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
        """Ends with EOS."""
        return [*(self.add_symbol(to_symbol(token)) for token in tokens), self.eos()]

    def string(self, tensor: Tensor, *_args: Any, **_kwargs: Any) -> str:
        """Finished text, which is how fairseq's S-, T-, H- and D- lines come to show it."""
        return join_line(token for token in self.tokens(tensor.tolist()) if not token.aside)
