"""Walks nests: tensors or arrays inside tuples, lists and dictionaries."""

from collections.abc import Callable
from typing import Any

from numpy import ndarray
from torch import Tensor

_LEAVES, _SEQUENCES = (ndarray, Tensor), (list, tuple)


def map_leaves(change: Callable[[Any], Any], nest: Any) -> Any:
    """Return the nest with `change` applied to each tensor and array, and all else kept."""
    if isinstance(nest, _LEAVES):
        return change(nest)
    if isinstance(nest, _SEQUENCES):
        return getattr(nest, "_make", type(nest))([map_leaves(change, part) for part in nest])
    if isinstance(nest, dict):
        return {name: map_leaves(change, part) for name, part in nest.items()}
    if isinstance(nest, slice):
        return slice(*map_leaves(change, (nest.start, nest.stop, nest.step)))
    return nest


def leaves(nest: Any) -> list[Any]:
    """Return the nest's tensors and arrays, in order."""
    found: list[Any] = []
    map_leaves(found.append, nest)
    return found
