"""Padded tensors for the networks.

Shapes throughout `nets` and `search`: B sources, K questions (or beams) per source, S source
positions, T question positions, D width, V output words, and W = V + S extended ids.
"""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from ..text.encoding import FEATURES
from ..text.vocabulary import EOS, PAD


def pad_sources(sources: Sequence[NDArray[np.int32]]) -> Tensor:
    """[B, S, feature], from the features of each source."""
    longest = max(map(len, sources))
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
    """The decoder's inputs. As in fairseq, a question starts from EOS."""
    return torch.cat([torch.full_like(targets[..., :1], EOS), targets[..., :-1]], dim=-1)
