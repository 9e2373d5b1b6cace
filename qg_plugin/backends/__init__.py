"""The models that write questions, and the list that a model's name is looked up in."""

from ..errors import QGError
from .adapter import AdapterBackend
from .base import Backend, Model
from .chat import ChatBackend, EndpointBackend, GGUFBackend
from .copying import CopyingBackend

BACKENDS: list[type[Backend]] = [
    EndpointBackend,
    ChatBackend,
    GGUFBackend,
    AdapterBackend,
    CopyingBackend,
]
"""These are asked in turn. One that needs no stored tensors goes before those that do."""


def find_backend(model: Model) -> Backend:
    """Return the backend for a model, not yet loaded."""
    for backend in BACKENDS:
        if backend.accepts(model):
            return backend(model)
    raise QGError(f"{model.name}: no backend can run this model")
