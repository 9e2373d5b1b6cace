"""Times decoders side by side. They take short turns, as a shared machine's speed drifts."""

import re
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter, sleep
from typing import Any, NamedTuple

import numpy as np
import torch
from contestants import Decoder, Setting, call_size
from workspace import TOKENS, words

from qg_plugin.search.batching import in_workers
from qg_plugin.search.compiling.tracing import compile_function

Maker = Callable[[Setting], Decoder]

_SINGLE_TEXTS_A_TURN = 12
# OpenMP's threads spin for up to 0.2 s after their work, which would slow the next decoder.
_PAUSE = 0.25
_decoder: Decoder


class Measurement(NamedTuple):
    """One decoder's texts per second and peak memory, in one setting."""

    rate: float
    gigabytes: float
    share: float
    """This is its share of the machine's rate of matrix products at that precision."""


def own_process() -> ProcessPoolExecutor:
    return ProcessPoolExecutor(1, get_context("spawn"))


def _enter(make: Maker, setting: Setting, warm_up: list[str]) -> tuple[tuple[int, int], bool]:
    """Build and warm up this process's decoder, and return its `products` and `int8`."""
    global _decoder
    _decoder = make(setting)
    _take_turn([warm_up])
    return _decoder.products, _decoder.int8


def _take_turn(calls: Sequence[Sequence[str]]) -> float:
    """Return the seconds that this process's decoder takes for these calls."""
    inputs = [list(map(_decoder.read, texts)) for texts in calls]
    start = perf_counter()
    lengths = [length for call in inputs for length in _decoder.write(call)]
    seconds = perf_counter() - start
    if lengths != [TOKENS] * sum(map(len, calls)):
        raise RuntimeError(f"the questions have lengths {set(lengths)}, not {TOKENS}")
    return seconds


def _peak_gigabytes() -> float:
    """Return this process's peak memory. getrusage would count the parent's memory too."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1e6


def product_rate(int8: bool) -> float:
    """Return the multiply-adds per second of large linear layers, on all cores."""
    cores, weight = torch.get_num_threads(), torch.randn(2048, 1024)
    layer = compile_function(lambda x: torch.nn.functional.linear(x, weight), weight, int8=int8)
    jobs, best = [np.ones((512, 1024), np.float32)] * 8 * cores, np.inf
    for _ in range(5):
        start = perf_counter()
        in_workers(layer, jobs, cores)
        best = min(best, perf_counter() - start)
    return len(jobs) * 512 * weight.numel() / best


def contest(
    makers: Mapping[str, Maker],
    texts: Mapping[str, list[str]],
    turns: Mapping[Setting, int],
    peaks: Mapping[bool, float],
) -> dict[Setting, dict[str, Measurement]]:
    """Time each decoder in each setting. All get the same texts, and no two settings share any."""
    unused = {unit: list(listed) for unit, listed in texts.items()}
    results = {}
    with ExitStack() as stack:
        processes = {name: stack.enter_context(own_process()) for name in makers}

        def call(name: str, function: Callable[..., Any], *arguments: Any) -> Any:
            sleep(_PAUSE)
            return processes[name].submit(function, *arguments).result()

        for setting, count in turns.items():
            size, left = call_size(setting), unused[setting.texts]
            calls_a_turn = _SINGLE_TEXTS_A_TURN if size == 1 else 1
            warm_up = [left.pop() for _ in range(min(size, 16))]
            chosen = [left.pop() for _ in range(count * calls_a_turn * size)]
            chosen.sort(key=lambda text: len(words(text)))
            calls = [chosen[start : start + size] for start in range(0, len(chosen), size)]
            entered = {name: call(name, _enter, m, setting, warm_up) for name, m in makers.items()}
            seconds = dict.fromkeys(makers, 0.0)
            for turn in range(count):
                for name in makers:
                    seconds[name] += call(name, _take_turn, calls[turn::count])
            tokens = sum(len(words(text)) for text in chosen)
            rows = len(chosen) * (1 + setting.beam * (TOKENS - 1))
            results[setting] = {
                name: Measurement(
                    len(chosen) / seconds[name],
                    processes[name].submit(_peak_gigabytes).result(),
                    (tokens * by_token + rows * by_row) / seconds[name] / peaks[int8],
                )
                for name, ((by_token, by_row), int8) in entered.items()
            }
    return results
