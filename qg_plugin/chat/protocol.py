"""An engine that speaks OpenAI's chat protocol, as llama.cpp and every endpoint do."""

import re
from math import exp, log
from typing import Any

from .engine import GREEDY, SURE, Engine, Messages, Sampling

_THOUGHTS = re.compile(r"(?s)^.*</think>|<think>.*")
# Servers look for a template's markers in the text of a message too.
_MARKER = re.compile(r"<(?=\||/?s>|(?:start|end)_of_turn>)|\[(?=/?INST\])")
_TOKENS_TO_THINK = 2000
_ALTERNATIVES = 10


class ProtocolEngine(Engine):
    _thinks = False
    """Whether the model has been seen to use up its tokens before it answers."""

    def complete(self, request: dict[str, Any]) -> dict[str, Any]:
        """Send a chat completion request, and return the first choice of its response."""
        raise NotImplementedError

    def _choice(self, messages: Messages, max_tokens: int, **options: Any) -> tuple[str, Any]:
        inert = [one | {"content": _MARKER.sub(r"\g<0> ", one["content"])} for one in messages]
        limit = max_tokens + (_TOKENS_TO_THINK if (thinks := self._thinks) else 0)
        choice = self.complete({"messages": inert, "max_tokens": limit, **options})
        text = _THOUGHTS.sub("", choice["message"].get("content") or "").strip()
        if not text and not thinks and choice.get("finish_reason") == "length":
            self._thinks = True
            return self._choice(messages, max_tokens, **options)
        return text, choice

    def reply(self, messages: Messages, max_tokens: int, sampling: Sampling = GREEDY) -> str:
        text, choice = self._choice(messages, max_tokens, **sampling._asdict())
        return text.rpartition("\n")[0] if choice.get("finish_reason") == "length" else text

    def log_odds(self, messages: Messages) -> float:
        options = {"temperature": 0, "logprobs": True, "top_logprobs": _ALTERNATIVES}
        text, choice = self._choice(messages, 1, **options)
        first, *_ = (choice.get("logprobs") or {}).get("content") or [{}]
        alternatives = [] if self._thinks else first.get("top_logprobs") or []
        yes, no = (
            sum(exp(one["logprob"]) for one in alternatives if one["token"].strip().lower() == word)
            for word in ("yes", "no")
        )
        if yes or no:
            return log(max(yes, exp(-SURE))) - log(max(no, exp(-SURE)))
        return {"yes": SURE, "no": -SURE}.get(re.sub(r"(?s)^\W*(\w+).*", r"\1", text.lower()), 0)
