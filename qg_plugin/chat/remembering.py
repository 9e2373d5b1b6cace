"""Saves a chat model's replies as they come, so that a stopped run loses none of them."""

import json
from collections.abc import Callable
from hashlib import sha256
from typing import Any, Protocol

from .engine import GREEDY, Engine, Messages, Sampling


class Store(Protocol):
    def reply(self, key: bytes) -> str | None: ...

    def save_reply(self, key: bytes, reply: str) -> None: ...


class RememberingEngine(Engine):
    def __init__(self, engine: Engine, store: Store) -> None:
        self._engine, self._store, self.requests_at_once = engine, store, engine.requests_at_once

    def _recalled(self, method: Callable[..., Any], *arguments: Any) -> Any:
        key = sha256(json.dumps([method.__name__, arguments]).encode()).digest()
        if (saved := self._store.reply(key)) is None:
            self._store.save_reply(key, saved := json.dumps(method(*arguments)))
        return json.loads(saved)

    def reply(self, messages: Messages, max_tokens: int, sampling: Sampling = GREEDY) -> str:
        return self._recalled(self._engine.reply, messages, max_tokens, sampling)

    def log_odds(self, messages: Messages) -> float:
        return self._recalled(self._engine.log_odds, messages)
