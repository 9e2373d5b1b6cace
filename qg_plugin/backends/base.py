"""What every backend is given, and what it must do."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from ..chat.engine import Engine
from ..chat.remembering import RememberingEngine, Store
from ..checks.checker import Checker
from ..errors import QGError, check_type
from ..records import Item, Request

if TYPE_CHECKING:
    from ..nets.storage import Stored


@dataclass(frozen=True)
class Model:
    """A model as the user named it, with the options for running it."""

    name: str | Path
    beam: int | None = None
    device: str | None = None
    """By default a chat model uses a GPU if its engine has one, and other models use the CPU."""
    int8: bool = True
    endpoint: str | None = None

    def __post_init__(self) -> None:
        check_type("the model", self.name, str | os.PathLike, "a name or a path")
        check_type("the beam", self.beam, int | None, "a whole number")
        check_type("the device", self.device, str | None, "a string")
        if self.endpoint is not None and not re.match(r"https?://[^/\s]+\S*$", str(self.endpoint)):
            raise QGError("the endpoint must be a URL, such as http://localhost:11434/v1")

    @cached_property
    def stored(self) -> "Stored":
        """The description and weights of a bundled model, an export or a checkpoint."""
        from ..nets.storage import read_model

        return read_model(self.name)


class Draws(NamedTuple):
    """One record's requests for samples. A sentence is listed once for each of its questions."""

    requests: list[Request]
    seed: int


class Backend:
    """Writes questions. It can be pickled, and imports nothing heavy, until it is loaded."""

    languages: tuple[str, ...] = ("en",)
    takes_answers = False
    """Whether it can ask for an answer that it is given."""
    finds_answers = False
    """Whether its items have answers, which every kind but `short` needs."""
    is_chat_model = False
    """Whether the kinds prompt its `engine` themselves, in place of the methods below."""
    can_sample = False
    batch_size = 32
    """So many requests fill its batches, while memory stays flat and progress shows."""
    breadth = 1
    """How many sentences it can afford to try for each question that is wanted."""
    why_few = "no more passed the checks"
    """Explains why a document may have fewer questions than were asked for."""
    checker = Checker()
    """Judges its items. `load` may replace this."""
    replies: Store | None = None
    """Where a chat model's replies are saved as they come, if anywhere."""

    def __init__(self, model: Model) -> None:
        self.model = model

    @classmethod
    def accepts(cls, model: Model) -> bool:
        """Tell whether this backend is the one for the model."""
        raise NotImplementedError

    def fingerprint(self) -> str:
        """Return a text that changes whenever the same input could get other questions."""
        model, device = self.model, (self.model.device or "cpu").partition(":")[0]
        return repr((model.stored.digest(), model.beam, device, model.int8))

    def load(self) -> None:
        """Make the model ready to run, fetching and converting it if need be."""

    @cached_property
    def engine(self) -> Engine:
        """The chat model to prompt. A backend that is none borrows `tutor`, for distractors."""
        from ..chat.tutor import load_tutor

        return self.remembering(load_tutor(may_use_gpu=self.model.device != "cpu"))

    def remembering(self, engine: Engine) -> Engine:
        return RememberingEngine(engine, self.replies) if self.replies else engine

    def write_one_each(self, requests: Sequence[Request]) -> list[Item]:
        """Write exactly one question for each request, without filtering."""
        raise NotImplementedError

    def propose(self, requests: Sequence[Request]) -> list[list[Item]]:
        """Write any number of questions for each request, for the checks to choose from."""
        return [[item] for item in self.write_one_each(requests)]

    def sample(self, draws: Sequence[Draws]) -> list[list[Item]]:
        """Draw a question for each request. A record's questions depend on its own draws alone."""
        raise NotImplementedError
