"""What the user asks for."""

from dataclasses import dataclass
from numbers import Integral

from ..backends.base import Backend
from ..errors import QGError, check_type
from ..inputs.documents.pages import Pages
from ..inputs.fields import Schema
from ..inputs.reading import ReadOptions
from ..kinds import DEFAULT_KIND, KINDS
from ..kinds.prompting import LEVELS

MAX_SAMPLES = 200


@dataclass(frozen=True)
class AskOptions:
    n: int | None = None
    kind: str = DEFAULT_KIND
    seed: int = 0
    samples: int | None = None
    about: str | None = None
    """A topic, an objective or a list of terms, to which the questions keep."""
    level: str | None = None

    @property
    def kinds(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name.strip() for name in self.kind.split(",")))

    @property
    def is_plain(self) -> bool:
        """Whether one short question for each record will do."""
        return not (self.n or self.about) and self.kinds == (DEFAULT_KIND,)

    def __post_init__(self) -> None:
        for name in ("n", "seed", "samples"):
            check_type(name, getattr(self, name), Integral | None, "a whole number")
        check_type("the kind", self.kind, str, "a name, or several with commas between")
        check_type("about", self.about, str | None, "a string")
        if self.level not in (None, *LEVELS):
            raise QGError(f"no level {self.level!r}; there are {', '.join(LEVELS)}")
        if self.n is not None and self.n < 1:
            raise QGError(f"the number of questions must be at least 1, not {self.n}")
        if self.samples is not None and not 1 <= self.samples <= MAX_SAMPLES:
            raise QGError(f"the samples must be from 1 to {MAX_SAMPLES}, not {self.samples}")
        if self.samples and (self.level or not self.is_plain):
            raise QGError("samples are unchecked questions, so leave out -n, --kind and the like")
        if unknown := [name for name in self.kinds if name not in KINDS]:
            raise QGError(f"no kind {unknown[0]!r}; there are {', '.join(KINDS)}")

    def check_for(self, backend: Backend) -> None:
        """Refuse what the backend cannot do."""
        for name in self.kinds:
            if not KINDS[name].suits(backend):
                lack = (
                    "a chat model"
                    if backend.finds_answers
                    else "answers, which this model does not find"
                )
                raise QGError(f"{name} items need {lack}; use tutor")
        if self.level and not backend.is_chat_model:
            raise QGError("--level needs a chat model; use tutor")
        if self.samples and not backend.can_sample:
            raise QGError("this model cannot draw samples; use t5 or copy")

    def read_options(
        self, pages: str | None, text_field: str | None = None, lines: bool = False
    ) -> ReadOptions:
        """A record is read as a document if one question for each will not do."""
        as_documents = bool(self.samples) or not self.is_plain
        if lines and as_documents and not self.samples:
            raise QGError(
                "with --lines each line gets one question, so leave out -n, --kind and --about"
            )
        schema = Schema(text_field=text_field)
        return ReadOptions(lines, as_documents, bool(self.samples), Pages.parse(pages), schema)
