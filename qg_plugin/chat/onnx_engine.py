"""Runs a converted SmolLM model in ONNX Runtime, which uses a CPU's fastest instructions."""

import json
import mmap
from math import prod
from pathlib import Path
from threading import Lock
from typing import Any

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from ..errors import QGError
from .engine import CONTEXT_TOKENS, GREEDY, Engine, Messages, Sampling, thread_count
from .to_onnx import GRAPH, SETTINGS, TOKENIZER

_TOKENS_AT_ONCE = 256
_CACHES = 6
_TOP_K = 100
# The more tokens have matched, the longer the guess.
_GUESS_LENGTHS = {4: 7, 2: 3, 1: 1}
_MARKERS = ("<|im_start|>", "<|im_end|>")


class _Cache:
    """The keys and values of the tokens that were last read, which the graph updates in place."""

    def __init__(self, session: Any, shape: list[int]) -> None:
        self.tokens: list[int] = []
        self.binding = session.io_binding()
        # Unlike NumPy's huge pages, this memory is committed only as far as it is used.
        self._arrays = np.frombuffer(mmap.mmap(-1, 4 * prod(shape)), np.float32).reshape(shape)
        ends = zip(session.get_inputs()[4:], session.get_outputs()[1:], self._arrays, strict=True)
        for past, present, array in ends:
            value = onnxruntime.OrtValue.ortvalue_from_numpy(array)
            self.binding.bind_ortvalue_input(past.name, value)
            self.binding.bind_ortvalue_output(present.name, value)


class OnnxEngine(Engine):
    """Keeps a cache for each system message, and reads only what a prompt adds to the last."""

    def __init__(self, folder: Path) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = thread_count(), 3
        # Threads that spin while they wait are ten times as slow on a machine that is also busy.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(
            folder / GRAPH, options, ["CPUExecutionProvider"]
        )
        self._settings = json.loads((folder / SETTINGS).read_bytes())
        self._levels, scales = (
            np.memmap(folder / file, dtype, "r", offset, tuple(shape))
            for shape, dtype, file, offset in self._settings["embeddings"]
        )
        self._scales = scales.reshape(len(self._levels), -1, 1)
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))
        self._tokenizer.encode_special_tokens = True  # No text can end its message.
        self._start, self._end = map(self._tokenizer.get_vocab().__getitem__, _MARKERS)
        self._caches: dict[str, _Cache] = {}
        self._lock = Lock()

    def _ids(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False).ids

    def _prompt(self, messages: Messages) -> list[int]:
        """Apply the chat template, without the date that the model's own would add."""
        headers = {"assistant": f"assistant\n{self._settings['reply_opening']}"}
        ids = []
        for one in messages:
            header = headers.get(one["role"], f"{one['role']}\n")
            ids += [self._start, *self._ids(header + one["content"]), self._end, *self._ids("\n")]
        return [*ids, self._start, *self._ids(headers["assistant"])]

    def _cache_for(self, messages: Messages) -> _Cache:
        key, shape = messages[0]["content"], self._settings["cache_shape"]
        self._caches[key] = (
            self._caches.pop(key) if key in self._caches else _Cache(self._session, shape)
        )
        if len(self._caches) > _CACHES:
            del self._caches[next(iter(self._caches))]
        return self._caches[key]

    def _logits_after(self, cache: _Cache, ids: list[int], count: int = 1) -> np.ndarray:
        """Return the [count, vocabulary] logits that follow each of the last `count` tokens."""
        if len(ids) > CONTEXT_TOKENS:
            raise QGError(f"the model reads at most {CONTEXT_TOKENS:,} tokens at a time")
        same = [old == new for old, new in zip(cache.tokens, ids[:-count], strict=False)]
        del cache.tokens[[*same, False].index(False) :]
        logits, binding = np.empty((1, count, len(self._levels)), np.float32), cache.binding
        binding.bind_ortvalue_output("logits", onnxruntime.OrtValue.ortvalue_from_numpy(logits))
        while left := len(ids) - len(cache.tokens):
            size = left if left < _TOKENS_AT_ONCE + count else _TOKENS_AT_ONCE
            new = ids[len(cache.tokens) : (length := len(cache.tokens) + size)]
            embeddings = (self._levels[new].astype(np.float32) - 128) * self._scales[new]
            inputs = {
                "embeddings": embeddings.reshape(1, size, -1),
                "last": np.array([length - 1], np.int32),
                "length": np.array(length, np.int32),
                "scored": np.arange(-count, 0, dtype=np.int64),
            }
            for name, array in inputs.items():
                binding.bind_cpu_input(name, array)
            self._session.run_with_iobinding(binding)
            cache.tokens += new
        return logits[0]

    def reply(self, messages: Messages, max_tokens: int, sampling: Sampling = GREEDY) -> str:
        """Each step also tries a guess at the next tokens, and keeps those that the model picks."""
        ids, random = self._prompt(messages), np.random.default_rng(abs(sampling.seed))
        start = len(ids)
        with self._lock:
            cache = self._cache_for(messages)
            while len(ids) - start < max_tokens:
                guess = _guess(ids)
                steps = self._logits_after(cache, ids + guess, len(guess) + 1)
                for logits, guessed in zip(steps, [*guess, None], strict=True):
                    if (token := _drawn(logits, sampling, random)) == self._end:
                        return self._tokenizer.decode(ids[start:])
                    ids.append(token)
                    if token != guessed:
                        break
        return self._tokenizer.decode(ids[start:]).rpartition("\n")[0]

    def log_odds(self, messages: Messages) -> float:
        with self._lock:
            [logits] = self._logits_after(self._cache_for(messages), self._prompt(messages))
        return float(logits[self._ids("Yes")[0]] - logits[self._ids("No")[0]])


def _guess(ids: list[int]) -> list[int]:
    """Return what followed the last tokens when they last occurred (prompt lookup decoding).

    A step is bound by reading the weights, so a few more tokens cost little, and items copy much.
    """
    earlier = [place for place, token in enumerate(ids[:-1]) if token == ids[-1]][::-1]
    for matched, length in _GUESS_LENGTHS.items():
        for place in earlier:
            if ids[place + 1 - matched : place + 1] == ids[-matched:]:
                return ids[place + 1 : place + 1 + length]
    return []


def _drawn(logits: np.ndarray, sampling: Sampling, random: np.random.Generator) -> int:
    if not sampling.temperature:
        return int(logits.argmax())
    best = np.argpartition(-logits, _TOP_K)[:_TOP_K]
    best = best[np.argsort(-logits[best])]
    weights = np.exp((logits[best] - logits[best[0]]).astype(np.float64) / sampling.temperature)
    weights[np.cumsum(weights) - weights > sampling.top_p * weights.sum()] = 0
    return int(random.choice(best, p=weights / weights.sum()))
