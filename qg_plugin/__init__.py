"""Question generation: text in, questions out."""

import sys
from typing import TYPE_CHECKING, Any

from .errors import QGError

if TYPE_CHECKING:
    from .formats.outputs import write_questions
    from .formats.records import Question
    from .pipeline.generator import QuestionGenerator

__version__ = "0.1.0"
__all__ = ["QGError", "Question", "QuestionGenerator", "write_questions"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that `import qg_plugin` and `qg --help` start at once.
    if name == "QuestionGenerator":
        from .pipeline.generator import QuestionGenerator

        return QuestionGenerator
    if name == "Question":
        from .formats.records import Question

        return Question
    if name == "write_questions":
        from .formats.outputs import write_questions

        return write_questions
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


if "fairseq" in sys.modules:
    from . import fairseq_ext  # noqa: F401  (importing it registers the plugin)
