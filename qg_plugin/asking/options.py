"""What the user asks for."""

from dataclasses import dataclass
from numbers import Integral

from ..backends.base import Backend
from ..errors import QGError, check_type
from ..inputs.documents.pages import Pages
from ..inputs.fields import Schema
from ..inputs.reading import ReadOptions
from ..kinds import DEFAULT_KIND, KINDS

MAX_SAMPLES = 200


@dataclass(frozen=True)
class AskOptions:
    n: int | None = None
    kind: str = DEFAULT_KIND
    seed: int = 0
    samples: int | None = None

    def __post_init__(self) -> None:
        for name in ("n", "seed", "samples"):
            check_type(name, getattr(self, name), Integral | None, "a whole number")
        if self.n is not None and self.n < 1:
            raise QGError(f"the number of questions must be at least 1, not {self.n}")
        if self.samples is not None and not 1 <= self.samples <= MAX_SAMPLES:
            raise QGError(f"the samples must be from 1 to {MAX_SAMPLES}, not {self.samples}")
        if self.samples and (self.n or self.kind != DEFAULT_KIND):
            raise QGError("samples are unchecked questions, so leave out -n and --kind")
        if self.kind not in tuple(KINDS):
            raise QGError(f"no kind {self.kind!r}; there are {', '.join(KINDS)}")

    def check_for(self, backend: Backend) -> None:
        """Refuse what the backend cannot do."""
        if not KINDS[self.kind].suits(backend):
            raise QGError(f"{self.kind} items need answers, which this model does not find; use t5")
        if self.samples and not backend.can_sample:
            raise QGError("this model cannot draw samples; use t5 or copy")

    def read_options(
        self, pages: str | None, text_field: str | None = None, lines: bool = False
    ) -> ReadOptions:
        """A record is read as a document if one question for each will not do."""
        as_documents = bool(self.n or self.samples) or self.kind != DEFAULT_KIND
        if lines and as_documents and not self.samples:
            raise QGError("with --lines each line gets one question, so leave out -n and --kind")
        schema = Schema(text_field=text_field)
        return ReadOptions(lines, as_documents, bool(self.samples), Pages.parse(pages), schema)
