"""JSON Lines."""

import json
from pathlib import Path
from typing import Any

from ..errors import QGError
from .files import display_name, split_lines
from .records import Record


def parse_json(text: str, path: Path | str, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{display_name(path)}, line {first_line + error.lineno - 1}"
        raise QGError(f"{place}: not valid JSON ({error.msg}: column {error.colno})") from None
    except (RecursionError, ValueError):
        raise QGError(f"{display_name(path)}: JSON nested too deeply, or a huge number") from None


def parse_jsonl(text: str, name: str, required: tuple[str, ...]) -> list[Record]:
    return [
        Record.from_fields(f"{name}, line {number}", parse_json(line, name, number), required)
        for number, line in enumerate(split_lines(text), 1)
        if line.strip()
    ]


def json_line(value: object) -> str:
    line = json.dumps(value, ensure_ascii=False)
    # JSON allows these raw, but many readers would take them for line ends.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line + "\n"
