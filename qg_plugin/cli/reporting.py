"""Messages on standard error, and one line in place of a traceback."""

import os
import sys
from collections import deque
from collections.abc import Callable

from ..errors import QGError, describe


def run_reported(command: Callable[[], None]) -> None:
    import logging

    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("qg: %(message)s"))
    recent = deque[str](maxlen=100)

    def is_new(record: logging.LogRecord) -> bool:
        """What holds for a whole input would come again with each of its chunks."""
        if (message := record.getMessage()) in recent:
            return False
        recent.append(message)
        return True

    handler.addFilter(is_new)
    logger = logging.getLogger("qg_plugin")
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        command()
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has had enough, as `head` does. Keep Python from flushing again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (QGError, OSError) as error:
        sys.exit(describe(error))
    except KeyboardInterrupt:
        sys.exit(130)
    finally:
        logger.removeHandler(handler)
