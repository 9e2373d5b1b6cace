"""What every way of running a chat model must do."""

import os
from collections.abc import Sequence
from typing import NamedTuple

Messages = Sequence[dict[str, str]]
"""Each has a "role" and a "content"."""

CONTEXT_TOKENS = 4096
SURE = 12.0
"""The log-odds of an answer that comes with no doubt, or with no probabilities."""
_MOST_THREADS = 8


class Sampling(NamedTuple):
    """By default the likeliest token is taken at each step."""

    temperature: float = 0.0
    top_p: float = 1.0
    seed: int = 0


GREEDY = Sampling()


class Engine:
    requests_at_once = 1

    def reply(self, messages: Messages, max_tokens: int, sampling: Sampling = GREEDY) -> str:
        """Return the assistant's next message, without a last line that the limit cuts short."""
        raise NotImplementedError

    def log_odds(self, messages: Messages) -> float:
        """Return the log-odds that the assistant's next message is Yes rather than No."""
        raise NotImplementedError


def thread_count() -> int:
    """Return how many threads an embedded engine should use. Ray sets the variable."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    given = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, int(given) if given.isdecimal() else min(cores or 1, _MOST_THREADS))
