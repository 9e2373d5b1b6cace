"""What a decoder keeps from one step to the next."""

from typing import NamedTuple

from torch import Tensor


class Past(NamedTuple):
    """A step replaces these tensors by name. It adds none, as its traced form has fixed outputs."""

    by_beam: dict[str, Tensor]
    """Each [B, K, _]."""
    by_source: dict[str, Tensor]
    """Each [B, ...], and shared by a source's beams."""

    def branch(self, parents: Tensor) -> None:
        """Each of the [B, K] new beams continues that beam of its source."""
        for name, rows in self.by_beam.items():
            self.by_beam[name] = rows.take_along_dim(parents[..., None], dim=1)
