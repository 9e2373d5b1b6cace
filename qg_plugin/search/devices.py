"""Where a loaded network runs."""

import torch

from ..errors import QGError


def choose_device(name: str | None) -> torch.device:
    """By default a CUDA GPU if there is one, as in fairseq."""
    if name == "cpu":
        return torch.device(name)
    gpus = [f"cuda:{index}" for index in range(torch.cuda.device_count())]
    if name is None:
        return torch.device("cuda" if gpus and torch.cuda.is_available() else "cpu")
    if name not in (known := ["cpu", *["cuda"] * bool(gpus), *gpus]):
        raise QGError(f"no device {name!r} on this machine, which has {', '.join(known)}")
    return torch.device(name)
