"""Penalises repeated n-grams and early question marks during search."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..text.vocabulary import EOS, PAD, UNK, Vocabulary

Ids = NDArray[np.int64]


class Penalties(NamedTuple):
    """What to add to the log probabilities of [B, K] beams, as arrays or tensors."""

    words: Any
    """These are the [B, K, _] ids of the penalised words."""
    amounts: Any
    """These are added for those words."""
    ending: Any
    """This is added for EOS."""


def repeating_words(written: Ids, ngram: int) -> Ids:
    """Return the words that would repeat an n-gram of [..., T] `written`, mixed with PAD."""
    count = written.shape[-1] - ngram + 1
    if ngram < 1 or count < 1:
        return written[..., :0]
    following = written[..., ngram - 1 :]
    # fairseq's sampling runs on past a finished row's EOS, and that row must be able to end again.
    repeats = following != EOS
    for place in range(ngram - 1):
        repeats &= written[..., place : place + count] == written[..., count + place, None]
    return np.where(repeats, following, PAD)


class Rules:
    """Blocks repeated n-grams, and makes ending a question cost a fixed penalty."""

    def __init__(self, vocabulary: Vocabulary, question_mark_penalty: float, ngram: int) -> None:
        self.question_mark = vocabulary.word_ids.get("?", UNK)
        self.change, self.ngram = np.float32(-question_mark_penalty), ngram
        if not UNK < self.question_mark < vocabulary.output_size:
            self.question_mark, self.change = UNK, np.float32(0)

    def after(self, prefixes: Ids) -> Penalties:
        """Return the penalties for the word that follows each of the [B, K, T] prefixes."""
        repeats = repeating_words(prefixes[..., 1:], self.ngram)
        words = np.concatenate([prefixes[..., :1], repeats], axis=-1)
        amounts = np.full(words.shape, -np.inf, np.float32)
        words[..., 0], amounts[..., 0] = self.question_mark, self.change
        # Leaving the mark off must not be a cheaper way to end.
        return Penalties(words, amounts, (prefixes[..., -1] != self.question_mark) * self.change)
