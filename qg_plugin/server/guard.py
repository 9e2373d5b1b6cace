"""Keeps other sites' pages out, which a browser would otherwise let call a local server."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_LOOPBACK = re.compile(r"(?i)(?:127\.0\.0\.1|localhost|\[::1\])(?::\d+)?")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


def _refusal(headers: Headers, most_bytes: int) -> tuple[int, str] | None:
    """Return the status and message with which to refuse a request, or None to allow it."""
    host = headers.get("host", "")
    if not _LOOPBACK.fullmatch(host):  # Another name may have been made to resolve to this machine.
        return 403, "the Host must be 127.0.0.1 or localhost"
    if headers.get("origin", f"http://{host}") != f"http://{host}":
        return 403, "requests from other sites are refused"
    if int(headers.get("content-length", 0)) > most_bytes:
        return 413, f"an upload is limited to {most_bytes / 1e6:g} MB"
    if "transfer-encoding" in headers:
        return 411, "an upload needs a Content-Length"
    return None


class Guard:
    """Middleware that refuses foreign or oversized requests, and adds security headers."""

    def __init__(self, app: ASGIApp, most_bytes: int) -> None:
        self._app, self._most_bytes = app, most_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        app = self._app
        if scope["type"] == "http" and (
            refusal := _refusal(Headers(scope=scope), self._most_bytes)
        ):
            app = JSONResponse({"detail": refusal[1]}, refusal[0])
        await app(scope, receive, send_with_headers)
