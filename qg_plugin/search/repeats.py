"""Keeps a question from repeating itself."""

import torch
from torch import Tensor

from ..text.vocabulary import EOS, PAD


def block_repeats(log_probs: Tensor, written: Tensor, ngram: int) -> None:
    """In [..., W] `log_probs`, bars words that would repeat an n-gram of [..., T] `written`."""
    length = written.size(-1)
    if ngram < 1 or length < ngram:
        return
    grams = written.unfold(-1, ngram, 1)
    ending = written[..., None, length - ngram + 1 :]
    repeats = (grams[..., :-1] == ending).all(dim=-1)
    # fairseq's sampling runs on past a finished row's EOS, and that row must be able to end again.
    repeats &= grams[..., -1] != EOS
    log_probs.scatter_(-1, grams[..., -1].masked_fill(~repeats, PAD), -torch.inf)
