"""Implements dropout without a random draw per element, which is slow on a CPU."""

from functools import cache

import torch
import torch.nn.functional as F
from torch import Tensor

_POOL_SIZE = 1 << 24


@cache
def _mask_pool(rate: float, dtype: torch.dtype) -> Tensor:
    draws = torch.rand(_POOL_SIZE, generator=torch.Generator().manual_seed(0))
    return ((draws >= rate) / (1 - rate)).to(dtype)


def dropout(values: Tensor, rate: float, add_to: Tensor | None = None) -> Tensor:
    """Apply dropout, and add the result to `add_to` if that is given.

    On a CPU the mask is a window, at a random offset, into one long row of independent draws.
    """
    if not rate or values.device.type != "cpu" or 2 * values.numel() > _POOL_SIZE:
        dropped = F.dropout(values, rate) if rate else values
        return dropped if add_to is None else add_to + dropped
    size = values.numel()
    start = int(torch.randint(_POOL_SIZE - size, ()))
    mask = _mask_pool(rate, values.dtype)[start : start + size].view(values.shape)
    return values * mask if add_to is None else torch.addcmul(add_to, values, mask)
