"""Any OpenAI-compatible server, such as Ollama, llama.cpp's or a hosted one."""

import json
import os
from typing import Any
from urllib.parse import urlsplit

import openai

from ..errors import QGError
from .protocol import ProtocolEngine

KEY_VARIABLE = "QG_API_KEY"
TIMEOUT_SECONDS, RETRIES = 120, 4
# A server that refuses a request is asked again without these, the ones that it names first.
_OPTIONAL = {
    "chat_template_kwargs": ("chat_template_kwargs",),
    "reasoning": ("reasoning_effort",),
    "logprobs": ("logprobs", "top_logprobs"),
    "seed": ("seed",),
    "temperature": ("temperature", "top_p"),
    "max_tokens": ("max_tokens",),
}
_NO_THINKING = {"reasoning_effort": "none", "chat_template_kwargs": {"enable_thinking": False}}


class EndpointEngine(ProtocolEngine):
    requests_at_once = 4

    def __init__(self, url: str, model: str) -> None:
        self._model, self._key = model, os.environ.get(KEY_VARIABLE, "").strip()
        self._host = (address := urlsplit(url)).netloc.rpartition("@")[2]
        # Text for this machine never goes through a proxy, and --ray local sets one with no host.
        is_direct = address.hostname in ("localhost", "127.0.0.1", "::1")
        is_direct = is_direct or os.environ.get("http_proxy") == "http://"
        self._client = openai.OpenAI(
            base_url=url if address.path.strip("/") else f"{url.rstrip('/')}/v1",
            api_key=self._key or "none",
            # OpenAI's own variables are for OpenAI, and must not reach another server.
            default_headers={"OpenAI-Organization": openai.omit, "OpenAI-Project": openai.omit},  # type: ignore[dict-item]
            timeout=TIMEOUT_SECONDS,
            max_retries=RETRIES,
            http_client=openai.DefaultHttpxClient(trust_env=not is_direct, follow_redirects=False),
        )
        self._refused: frozenset[str] = frozenset()

    def _failure(self, problem: str) -> QGError:
        problem = problem.replace(self._key, "[key]") if self._key else problem
        return QGError(f"{self._host}: {' '.join(problem.split())[:300]}")

    def _send(self, request: dict[str, Any], refused: frozenset[str]) -> dict[str, Any]:
        """The client itself retries 429, 5xx, a hang and a broken connection."""
        dropped = {field for name in refused for field in _OPTIONAL[name]}
        body = {k: v for k, v in (request | _NO_THINKING).items() if k not in dropped}
        for _ in range(1 + RETRIES):
            response = self._client.chat.completions.with_raw_response.create(
                model=self._model, messages=request["messages"], extra_body=body
            )
            try:
                choice = json.loads(response.text)["choices"][0]
                if isinstance(choice["message"].get("content"), str | None):
                    return choice
            except (ValueError, LookupError, TypeError, AttributeError):
                continue
        raise self._failure("its replies are not chat completions; is the URL right?")

    def complete(self, request: dict[str, Any]) -> dict[str, Any]:
        refused = self._refused
        while True:
            try:
                choice = self._send(request, refused)
            except (openai.BadRequestError, openai.UnprocessableEntityError) as error:
                if error.code == "content_filter":  # One passage is refused, and gets no item.
                    return {"message": {}}
                if not (rest := [name for name in _OPTIONAL if name not in refused]):
                    raise self._failure(f"it refuses the request ({error.response.text})") from None
                refused |= {next((name for name in rest if name in error.response.text), rest[0])}
            except (openai.AuthenticationError, openai.PermissionDeniedError):
                raise self._failure(f"it refuses the key; set {KEY_VARIABLE}") from None
            except openai.APITimeoutError:
                raise self._failure(f"no reply in {TIMEOUT_SECONDS} seconds") from None
            except openai.APIConnectionError:
                raise self._failure("no connection; is the server running?") from None
            except openai.APIStatusError as error:
                raise self._failure(f"status {error.status_code} ({error.response.text})") from None
            else:
                self._refused |= refused
                return choice
