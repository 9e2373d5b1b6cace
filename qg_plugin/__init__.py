"""Question generation: text in, questions out."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import QGError

if TYPE_CHECKING:
    from .asking.generator import QuestionGenerator
    from .inputs.preview import read_passages
    from .outputs import write_questions
    from .records import Question
    from .runs.run import ask_corpus

__version__ = "0.2.0"
__all__ = [
    "QGError",
    "Question",
    "QuestionGenerator",
    "ask_corpus",
    "read_passages",
    "write_questions",
]
# Imported on first use, so that `import qg_plugin` and `qg --help` start at once.
_HOMES = {
    "Question": ".records",
    "QuestionGenerator": ".asking.generator",
    "ask_corpus": ".runs.run",
    "read_passages": ".inputs.preview",
    "write_questions": ".outputs",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_HOMES[name], __name__), name)


if "fairseq" in sys.modules:
    from . import fairseq_ext  # noqa: F401  (importing it registers the plugin)
