"""Runs the app on this machine's loopback address."""

import logging
import socket

import uvicorn

from ..asking.generator import QuestionGenerator
from ..errors import QGError
from .app import create_app

logger = logging.getLogger(__name__)

HOST = "127.0.0.1"


def listen(port: int) -> socket.socket:
    """Open the port. Call this before the model loads, to report a port in use at once."""
    try:
        return socket.create_server((HOST, port))
    except OSError as error:
        raise QGError(f"port {port}: {error.strerror}; choose another with --port") from None


def run(generator: QuestionGenerator, listener: socket.socket) -> None:
    """Serve the app on an open socket until the process is stopped."""
    config = uvicorn.Config(
        create_app(generator), log_level="warning", proxy_headers=False, timeout_graceful_shutdown=1
    )
    server = uvicorn.Server(config)
    # Stopping cancels the replies that are under way, and uvicorn would log a traceback for each.
    logging.getLogger("uvicorn.error").addFilter(lambda _: not server.should_exit)
    logger.info("open http://%s:%d/ (Ctrl+C stops it)", *listener.getsockname())
    server.run([listener])
