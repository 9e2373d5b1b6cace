"""Chooses the device on which a loaded network runs."""

import torch

from ..errors import QGError


def choose_device(name: str) -> torch.device:
    """Return the device of this name, or raise an error that lists those available."""
    gpus = [f"cuda:{index}" for index in range(0 if name == "cpu" else torch.cuda.device_count())]
    if name not in (known := ["cpu", *["cuda"] * bool(gpus), *gpus]):
        raise QGError(f"no device {name!r} on this machine, which has {', '.join(known)}")
    return torch.device(name)
