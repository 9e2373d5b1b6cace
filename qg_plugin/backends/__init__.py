"""The models that write questions, and the list that a model's name is looked up in."""

from pathlib import Path

from ..errors import QGError
from .adapter import AdapterBackend
from .base import Backend, Model
from .copying import CopyingBackend

BACKENDS: list[type[Backend]] = [
    AdapterBackend,
    CopyingBackend,
]
"""These are asked in turn. One that needs no stored tensors goes before those that do."""


def find_backend(
    name: str | Path = "t5", beam: int | None = None, device: str = "cpu", int8: bool = True
) -> Backend:
    """Return the backend for a model's name or path, not yet loaded."""
    model = Model(name, beam, device, int8)
    for backend in BACKENDS:
        if backend.accepts(model):
            return backend(model)
    raise QGError(f"{name}: no backend can run this model")
