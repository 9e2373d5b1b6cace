"""Sends a command's messages to standard error, and prints one line in place of a traceback."""

import os
import signal
import sys
from collections.abc import Callable

from ..errors import QGError, describe


def run_reported(command: Callable[[], None]) -> None:
    """Run a command with logging on, and turn expected errors and signals into exit codes."""
    import logging

    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("qg: %(message)s"))
    logger = logging.getLogger("qg_plugin")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    # An exception lets the command delete its scratch files and stop its workers.
    default = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        command()
        sys.stdout.flush()
    except BrokenPipeError:
        # The pipe's reader, such as `head`, has closed it. Keep Python from flushing again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (QGError, OSError) as error:
        sys.exit(describe(error))
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        signal.signal(signal.SIGTERM, default)
        logger.removeHandler(handler)
