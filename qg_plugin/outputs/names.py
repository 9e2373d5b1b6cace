"""The kinds of item and the output formats. It is light, so `qg --help` can list them."""

from typing import Literal, get_args

Kind = Literal["short", "choice", "cloze"]
KINDS: tuple[str, ...] = get_args(Kind)
ENDINGS = {
    "text": ".txt",
    "questions": ".txt",
    "jsonl": ".jsonl",
    "csv": ".csv",
    "squad": ".json",
    "beir": ".beir",
    "anki": ".apkg",
    "gift": ".gift",
    "html": ".html",
}
