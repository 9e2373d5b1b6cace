"""Chat models: `tutor`, a GGUF file, or a model on an endpoint. The kinds hold their prompts."""

import logging
from functools import cached_property
from pathlib import Path

from ..chat.engine import Engine
from ..errors import QGError
from .base import Backend, Model

logger = logging.getLogger(__name__)

TUTOR = "tutor"


class ChatBackend(Backend):
    is_chat_model = takes_answers = finds_answers = True
    batch_size = 1

    @classmethod
    def accepts(cls, model: Model) -> bool:
        return model.name == TUTOR

    def fingerprint(self) -> str:
        """A version of the package has one revision of `tutor`."""
        return repr((self.model.name, self.model.endpoint, self.model.device))

    def load(self) -> None:
        if self.model.device not in (None, "cpu") and not self.model.endpoint:
            from ..chat.llama_engine import has_gpu

            if not has_gpu():
                logger.warning("this build of xllamacpp finds no GPU, so the CPU is used")
        _ = self.engine


class GGUFBackend(ChatBackend):
    @classmethod
    def accepts(cls, model: Model) -> bool:
        if (is_gguf := Path(model.name).suffix.lower() == ".gguf") and not Path(
            model.name
        ).is_file():
            raise QGError(f"{model.name}: no such file")
        return is_gguf

    def fingerprint(self) -> str:
        stat = Path(self.model.name).stat()
        return f"{super().fingerprint()} {stat.st_size} {stat.st_mtime_ns}"

    @cached_property
    def engine(self) -> Engine:
        from ..chat.llama_engine import LlamaEngine

        return self.remembering(LlamaEngine(Path(self.model.name), self.model.device != "cpu"))


class EndpointBackend(ChatBackend):
    batch_size = 16

    @classmethod
    def accepts(cls, model: Model) -> bool:
        return model.endpoint is not None

    @cached_property
    def engine(self) -> Engine:
        from ..chat.endpoint import EndpointEngine

        return self.remembering(EndpointEngine(str(self.model.endpoint), str(self.model.name)))
