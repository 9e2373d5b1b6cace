"""Runs a function once on example tensors, and records what it does with them.

torch's own exporter takes many seconds, which every new checkpoint would pay. Sizes are traced like
tensors, so the result takes any shapes. `int(x.size(d))` declares that a size never varies, as does
unbinding or splitting along it. Branching on a traced value, or changing one in place, is refused.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from .nests import leaves, map_leaves
from .operators import OPERATORS
from .recording import Recording, element, expect

_NEVER_VARY = frozenset({"dtype", "device", "dim"})


class _Tracer(TorchFunctionMode):
    """Records the ONNX form of each torch call that takes a traced tensor."""

    def __init__(self, recording: Recording) -> None:
        super().__init__()
        self.recording = recording

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        recording, kwargs = self.recording, kwargs or {}
        result = func(*args, **kwargs)
        name = func.__self__.__name__ if func.__name__ == "__get__" else func.__name__
        if name in _NEVER_VARY or not any(map(recording.is_traced, leaves((args, kwargs)))):
            return result
        if name == "size" and len(args) == 2:
            return recording.trace(
                torch.tensor(result), recording.size(args[0], args[1] % args[0].dim())
            )
        if name == "__int__" and recording.graph.nodes[recording.name(args[0])].operator == "Shape":
            return result
        name = name[2:-2] if name.startswith("__") else name
        expect(name in OPERATORS, f"what search/compiling/operators.py lists, not {name}")
        names = OPERATORS[name](recording, *args, **kwargs)
        if isinstance(result, Tensor):
            return recording.trace(result.detach(), names)
        return tuple(recording.trace(t.detach(), n) for t, n in zip(result, names, strict=True))


@torch.no_grad()
def compile_function(
    function: Callable[..., Any], *examples: Any, int8: bool
) -> Callable[..., Any]:
    """Compile `function` to take and return NumPy arrays in place of tensors, nested alike.

    Tensors that `function` reaches otherwise, such as weights, become constants, and so do
    arguments that are not tensors.
    """
    recording = Recording(int8)
    examples = map_leaves(
        lambda x: recording.trace(x.detach(), recording.graph.input(element(x.dtype))), examples
    )
    inputs = list(map(recording.name, leaves(examples)))
    with _Tracer(recording):
        results = function(*examples)
    outputs = {recording.name(result): element(result.dtype) for result in leaves(results)}
    names = list(map(recording.name, leaves(results)))
    run = recording.graph.compile(inputs, outputs)
    layout = map_leaves(lambda _: torch.empty(0), results)

    def compiled(*arguments: Any) -> Any:
        arrays = map(run(leaves(arguments)).__getitem__, names)
        return map_leaves(lambda _: next(arrays), layout)

    return compiled
