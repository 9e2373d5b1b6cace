"""fairseq's commands have no error handler, so each hook that they call brings its own."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..errors import QGError, describe


@contextmanager
def one_line_errors() -> Iterator[None]:
    try:
        yield
    except (QGError, OSError) as error:
        raise SystemExit(describe(error)) from None
