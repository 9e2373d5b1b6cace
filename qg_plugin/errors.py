"""The one exception that stands for a mistake in the input, not in the program."""


class QGError(Exception):
    """Its message is one line that names the cause. Commands print it without a traceback."""


def describe(error: QGError | OSError) -> str:
    """The line that a command prints before it exits."""
    if isinstance(error, OSError) and error.filename:
        return f"qg: error: {error.filename}: {error.strerror}"
    return f"qg: error: {error}"
