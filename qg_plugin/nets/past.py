"""Defines the state that a decoder keeps from one step to the next."""

from typing import NamedTuple

from torch import Tensor


class Past(NamedTuple):
    """The decoder's cache. A step replaces tensors but adds none, as traced outputs are fixed."""

    by_beam: dict[str, Tensor]
    """Each tensor is [B, K, _]."""
    by_source: dict[str, Tensor]
    """Each tensor is [B, ...], and is shared by a source's beams."""

    def branch(self, parents: Tensor) -> None:
        """Give each of the [B, K] new beams the state of its parent, a beam of the same source."""
        for name, rows in self.by_beam.items():
            self.by_beam[name] = rows.take_along_dim(parents[..., None], dim=1)
