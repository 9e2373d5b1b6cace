"""The folder where converted models are kept."""

import logging
import os
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from ..files.writing import clear_scratch, draft_of

logger = logging.getLogger(__name__)


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "qg-plugin", "models")


def cached(entry: str, model_name: str, make: Callable[[Path], None]) -> Path:
    """Return an entry's path. If it is missing, `make` writes it at the path that it is given."""
    path = cache_folder() / entry
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        # Many workers may start at once, and each would convert the whole model.
        with FileLock(path.parent.with_suffix(".lock")):
            clear_scratch(path.parent)
            if not path.exists():
                logger.info("preparing %s in %s; this happens once", model_name, path)
                with draft_of(path) as draft:
                    make(draft)
    return path
