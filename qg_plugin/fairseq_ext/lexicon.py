"""Every annotated token of the data, losslessly. Its ids are for storage and printing only."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from fairseq.data import Dictionary
from torch import Tensor

from ..formats.prepared import check_format, from_symbol, to_symbol
from ..text.tokens import Token, join_line


class Lexicon(Dictionary):
    """Append-only, because fairseq-interactive prints ids well after it was given them."""

    def __init__(self) -> None:
        super().__init__()
        self._parsed: dict[int, Token | None] = {}

    def load_prepared(self, path: Path) -> None:
        if len(self) == self.nspecial:
            self.add_from_file(str(path))
            check_format(self.symbols, str(path))

    def tokens(self, ids: Iterable[int]) -> list[Token]:
        """Without markers, padding and EOS."""
        parsed = self._parsed
        tokens = []
        for index in ids:
            if index not in parsed:
                parsed[index] = from_symbol(self.symbols[index])
            if token := parsed[index]:
                tokens.append(token)
        return tokens

    def intern(self, tokens: Iterable[Token]) -> list[int]:
        """Ends with EOS."""
        return [*(self.add_symbol(to_symbol(token)) for token in tokens), self.eos()]

    def string(self, tensor: Tensor, *_args: Any, **_kwargs: Any) -> str:
        """Finished text, which is how fairseq's S-, T-, H- and D- lines come to show it."""
        return join_line(self.tokens(tensor.tolist()))
