"""Shows a chat model one passage, and then sets it tasks that all reuse that reading."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from .engine import Engine, Messages

_FIELD = re.compile(r"(?m)^[\W\d]*([A-Za-z]+)[* ]*:[* ]*(\S.*?)[* ]*$")


def task_message(title: str, passage: str, task: str) -> dict[str, str]:
    """The passage comes first, so that an engine can cache it, and cannot close its own tag."""
    text = re.sub(r"(?i)<(?=/?passage)", "< ", " ".join(f"[{title}] {passage}".split()))
    return {"role": "user", "content": f"<passage>{text.removeprefix('[] ')}</passage>\n{task}"}


@dataclass(frozen=True)
class Conversation:
    engine: Engine
    opening: Messages
    """The system message and the worked examples."""
    title: str
    passage: str

    def _messages(self, task: str) -> Messages:
        return [*self.opening, task_message(self.title, self.passage, task)]

    def fields(self, task: str, names: Sequence[str], max_tokens: int) -> list[str]:
        """Return these of the reply's "Name: value" lines. One that is missing is empty."""
        found = _FIELD.findall(self.engine.reply(self._messages(task), max_tokens))
        values = {name.lower(): value for name, value in reversed(found)}
        return [values.get(name.lower(), "") for name in names]

    def log_odds(self, question: str) -> float:
        return self.engine.log_odds(self._messages(question))
