"""The one exception that stands for a mistake in the input, not in the program."""

from importlib.util import find_spec


class QGError(Exception):
    """Its message is one line that names the cause. Commands print it without a traceback."""


def cause(error: QGError | OSError) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def describe(error: QGError | OSError) -> str:
    """The line that a command prints before it exits."""
    return f"qg: error: {cause(error)}"


def require(module: str, purpose: str, extra: str) -> None:
    """For the libraries that only one feature needs."""
    if find_spec(module) is None:
        raise QGError(f'{purpose} needs {module}: in a clone, run pip install ".[{extra}]"')


def first_line(error: Exception) -> str:
    """Of a library's message, to quote in one of ours."""
    return str(error).strip().partition("\n")[0] or type(error).__name__
