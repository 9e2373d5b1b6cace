"""JSON Lines: records in, questions out."""

import json
from pathlib import Path
from typing import Any

from ..errors import QGError
from .files import display_name, read_lines
from .records import Question, Record


def parse_json(text: str, path: Path, first_line: int = 1) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        place = f"{display_name(path)}, line {first_line + error.lineno - 1}"
        raise QGError(f"{place}: not valid JSON ({error.msg}: column {error.colno})") from None
    except (RecursionError, ValueError):
        raise QGError(f"{display_name(path)}: JSON nested too deeply, or a huge number") from None


def read_jsonl(path: Path, required: tuple[str, ...]) -> list[Record]:
    return [
        Record.from_fields(f"{path}, line {number}", parse_json(line, path, number), required)
        for number, line in enumerate(read_lines(path), 1)
        if line.strip()
    ]


def format_jsonl(question: Question) -> str:
    line = json.dumps(vars(question), ensure_ascii=False)
    # JSON allows these raw, but many readers would take them for line ends.
    for separator in "\x85\u2028\u2029":
        line = line.replace(separator, f"\\u{ord(separator):04x}")
    return line
