"""Cuts sources into batches, and runs the batches on one thread for each core."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from math import ceil
from typing import TypeVar

import torch

from ..nets.network import Network
from ..text.encoding import Source

Work = TypeVar("Work")
Result = TypeVar("Result")

# These cap a batch's beams, source tokens and word scores. On a CPU it should fit in the cache.
_CPU_LIMITS, _GPU_LIMITS = (320, 4096, 3_000_000), (8192, 65_536, 64_000_000)
# A smaller batch spends most of its time in Python, which threads cannot run in parallel.
_FEWEST_ROWS_TO_SPLIT = 20
_MOST_WORKERS = 8


def worker_count(device: torch.device) -> int:
    return min(torch.get_num_threads(), _MOST_WORKERS) if device.type == "cpu" else 1


def batches(
    sources: Sequence[Source],
    network: Network,
    beam: int,
    workers: int = 1,
    most: int | None = None,
) -> Iterator[list[int]]:
    """Yield batches of the indices of non-empty sources, longest first, so that lengths match."""
    waiting = [index for index, source in enumerate(sources) if source.tokens]
    waiting.sort(key=lambda index: len(sources[index].features))
    rows, tokens, scores = _CPU_LIMITS if network.device.type == "cpu" else _GPU_LIMITS
    rows = min(rows, scores // network.vocabulary.output_size)
    share = max(ceil(len(waiting) / workers), _FEWEST_ROWS_TO_SPLIT // beam)
    while waiting:
        longest = len(sources[waiting[-1]].features)
        size = max(1, min(share, most or share, rows // beam, tokens // longest))
        yield waiting[-size:]
        del waiting[-size:]


def in_workers(work: Callable[[Work], Result], jobs: Sequence[Work], workers: int) -> list[Result]:
    """Map `work` over the jobs, one core to a job, as a step is too small to share among cores."""
    if min(workers, len(jobs)) < 2:
        return list(map(work, jobs))
    threads = torch.get_num_threads()
    try:
        with ThreadPoolExecutor(workers, "qg-search", _use_one_core) as pool:
            return list(pool.map(work, jobs))
    finally:
        torch.set_num_threads(threads)  # Later threads start from the count that was set last.


def _use_one_core() -> None:
    torch.get_num_threads()  # A thread's first call would undo the setting.
    torch.set_num_threads(1)
