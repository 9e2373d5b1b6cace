"""Builds padded tensors for the networks.

Shapes throughout `nets` and `search`: B sources, K questions (or beams) per source, S source
positions, T question positions, D width, V output words, and W = V + S extended ids.
"""

from collections.abc import Sequence
from math import ceil

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..text.encoding import FEATURES, Source
from ..text.vocabulary import EOS, PAD

# With whole groups of this many positions, the CPU kernels' sums do not depend on the padding.
PADDING_STEP = 4


def padded_length(sources: Sequence[Source]) -> int:
    """Return S for decoding: the longest source's length, rounded up to `PADDING_STEP`."""
    return PADDING_STEP * ceil(max(len(source.features) for source in sources) / PADDING_STEP)


def pad_sources(sources: Sequence[NDArray[np.int32]], length: int = 0) -> Tensor:
    """Pad the features of each source into one [B, S, feature] tensor."""
    longest = length or max(map(len, sources))
    padded = np.full((len(sources), longest, len(FEATURES)), PAD, np.int64)
    for row, source in zip(padded, sources, strict=True):
        row[: len(source)] = source
    return torch.from_numpy(padded)


def pad_ids(rows: Sequence[Sequence[int]]) -> Tensor:
    padded = np.full((len(rows), max(map(len, rows))), PAD, np.int64)
    for row, ids in zip(padded, rows, strict=True):
        row[: len(ids)] = ids
    return torch.from_numpy(padded)


def shift_right(targets: Tensor) -> Tensor:
    """Return the decoder's inputs for these targets. As in fairseq, a question starts from EOS."""
    return torch.cat([torch.full_like(targets[..., :1], EOS), targets[..., :-1]], dim=-1)
