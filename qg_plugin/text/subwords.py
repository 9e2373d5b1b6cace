"""Splits words into sub-word pieces with sentencepiece, for the vanilla Transformer."""

import base64
import io
from collections.abc import Iterable, Mapping
from functools import lru_cache

from ..errors import QGError, require

# This marks a piece that continues the word before it. No folded word has capitals.
CONTINUES = "AND:"
_WORD_START = "▁"


def learn_pieces(word_counts: Mapping[str, int], size: int) -> str:
    """Learn at most `size` byte-pair pieces, with our special ids. Return the model as base64."""
    require("sentencepiece", "--subwords", "subwords")
    from sentencepiece import SentencePieceTrainer

    model = io.BytesIO()
    try:
        SentencePieceTrainer.train(
            sentence_iterator=(f"{word}\t{count}" for word, count in sorted(word_counts.items())),
            input_format="tsv",
            model_writer=model,
            model_type="bpe",
            vocab_size=size,
            character_coverage=0.99995,  # The default would leave out "é".
            hard_vocab_limit=False,
            normalization_rule_name="identity",
            bos_id=0,
            pad_id=1,
            eos_id=2,
            unk_id=3,
            num_threads=1,
            minloglevel=2,
        )
    except RuntimeError:
        raise QGError(f"--output-vocab-size {size} cannot hold the data's letters") from None
    return base64.b64encode(model.getvalue()).decode()


class Pieces:
    """A sentencepiece model, loaded from the text that `learn_pieces` returns."""

    def __init__(self, model: str) -> None:
        require("sentencepiece", "a sub-word model", "subwords")
        from sentencepiece import SentencePieceProcessor

        self._processor = SentencePieceProcessor(model_proto=base64.b64decode(model))
        self.split = lru_cache(maxsize=200_000)(self._processor.encode)
        """This function returns the piece ids of a folded word."""

    def names(self) -> Iterable[str]:
        """Yield the pieces in the order of their ids. One that starts a word has no marker."""
        for piece in map(self._processor.id_to_piece, range(len(self._processor))):
            yield piece[1:] if piece.startswith(_WORD_START) else CONTINUES + piece
