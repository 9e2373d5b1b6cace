"""Reports errors from the hooks that fairseq calls, as its commands have no error handler."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import QGError, describe


@contextmanager
def one_line_errors() -> Iterator[None]:
    """Turn an expected error into an exit with a one-line message."""
    try:
        yield
    except (QGError, OSError) as error:
        raise SystemExit(describe(error)) from None
