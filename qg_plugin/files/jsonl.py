"""Parses JSON with readable errors, and writes JSON Lines."""

import json
from typing import Any

from ..errors import QGError


def parse_json(text: str, place: str, is_line: bool = False) -> Any:
    """Parse JSON. For error messages, `place` names its file, or its line if `is_line`."""
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = place if is_line else f"{place}, line {error.lineno}"
        problem = f"not valid JSON ({error.msg}: column {error.colno})"
        if error.msg == "Extra data" and error.colno == 1:
            problem += "; if it has a record on each line, its name must end in .jsonl"
        raise QGError(f"{place}: {problem}") from None
    except (RecursionError, ValueError):
        raise QGError(f"{place}: JSON nested too deeply, or a huge number") from None


def json_line(value: object) -> str:
    """Return the value as one line of JSON, with its line end."""
    line = json.dumps(value, ensure_ascii=False)
    # JSON allows these raw, but many readers would take them for line ends.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line + "\n"
