"""The one exception that stands for a mistake in the input, not in the program."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from types import UnionType


class QGError(Exception):
    """Its message is one line that names the cause. Commands print it without a traceback."""


def cause(error: QGError | OSError) -> str:
    """Return the error's message, with the file's name if the system gave one."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def describe(error: QGError | OSError) -> str:
    """Return the line that a command prints before it exits."""
    return f"qg: error: {cause(error)}"


@contextmanager
def as_qg_error() -> Iterator[None]:
    """Raise a file's error as a `QGError`, which is what the Python API promises."""
    try:
        yield
    except BrokenPipeError:  # The output's reader has had enough, which is no fault of the input.
        raise
    except OSError as error:
        raise QGError(cause(error)) from error


def check_type(name: str, value: object, wanted: type | UnionType, in_words: str) -> None:
    """Refuse a Python caller's argument of the wrong type."""
    if not isinstance(value, wanted):
        raise QGError(f"{name} must be {in_words}, not {type(value).__name__}")


def require(module: str, purpose: str, extra: str) -> None:
    """Refuse a feature whose optional library is not installed."""
    if find_spec(module) is None:
        raise QGError(f'{purpose} needs {module}: in a clone, run pip install ".[{extra}]"')


def first_line(error: Exception) -> str:
    """Return the start of a library's message, to quote in one of ours."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
