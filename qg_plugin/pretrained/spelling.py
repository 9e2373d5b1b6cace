"""Encodes text as a pretrained model's sub-word pieces, and decodes in the source's spelling."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

MAX_INPUT_PIECES, MAX_OUTPUT_PIECES = 1024, 64
_UNKNOWN = "\ufffd"
_WORD = re.compile(r"[^\s.,;:?!\"'’()]+")
_PLAIN = re.compile(r"[A-Za-z0-9-]+")


class PieceCodec:
    """Wraps a tokeniser, and restores the letters of the source that it would lose."""

    def __init__(self, tokenizer: Any, unknown: str | None) -> None:
        """Take over a `tokenizer` from the tokenizers library, and change its settings."""
        tokenizer.encode_special_tokens = True
        tokenizer.no_padding()
        tokenizer.enable_truncation(MAX_INPUT_PIECES)
        self.tokenizer, self.unknown = tokenizer, unknown
        added = tokenizer.get_added_tokens_decoder().values()
        self._markers = {token.content for token in added if token.special} - {unknown}
        self._marker = re.compile("|".join(map(re.escape, self._markers)))

    def ids(self, text: str) -> list[int]:
        # A user's "</s>" is text, and T5 has it as a plain piece too.
        return self.tokenizer.encode(self._marker.sub(lambda m: f"{m[0][0]} {m[0][1:]}", text)).ids

    def pieces(self, text: str) -> list[str]:
        return list(map(self.tokenizer.id_to_token, self.ids(text)))

    def _text(self, pieces: Sequence[str]) -> str:
        kept = [_UNKNOWN if p == self.unknown else p for p in pieces if p not in self._markers]
        return " ".join(self.tokenizer.decoder.decode(kept).split())

    def spell(self, pieces: Sequence[str], source: str) -> str:
        """Decode the pieces, spelling words as the source does.

        The model lacks some letters, such as the ł of Wrocław, and respells others, such as ½. A
        word that it has written as it would write just one of the source's becomes that word.
        """
        written_as = defaultdict(list)
        for word in dict.fromkeys(_WORD.findall(source)):
            if not _PLAIN.fullmatch(word):
                written_as[self._text(self.pieces(word))].append(word)
        forms = {form: word for form, (word, *others) in written_as.items() if not others}
        return _WORD.sub(lambda word: forms.get(word[0], word[0]), self._text(pieces))
