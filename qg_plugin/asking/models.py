"""Chooses the model for a request where the user has named none."""

from dataclasses import replace
from pathlib import Path
from threading import Lock

from ..backends import find_backend
from ..backends.base import Backend, Model
from ..backends.chat import TUTOR
from ..errors import QGError
from ..kinds import DEFAULT_KIND
from .options import AskOptions


class ModelChoice:
    """The model that the user named, or else the default for each request."""

    def __init__(
        self,
        name: str | Path | None = None,
        beam: int | None = None,
        device: str | None = None,
        int8: bool = True,
        endpoint: str | None = None,
    ) -> None:
        if endpoint is not None and name is None:
            raise QGError("--endpoint needs --model, with the name that the server knows it by")
        # These options mean nothing to a chat model, so they ask for t5.
        self.name = "t5" if name is None and (beam is not None or not int8) else name
        self._model = Model(TUTOR if self.name is None else self.name, beam, device, int8, endpoint)
        self._loaded: dict[str | Path, Backend] = {}
        self._lock = Lock()

    def _model_for(self, options: AskOptions, only_records: bool) -> Model:
        """Records come by the thousand, so short questions about them go to the faster t5."""
        is_short = options.kinds == (DEFAULT_KIND,) and not options.level
        is_bulk = options.samples or (only_records and is_short)
        return replace(self._model, name="t5") if self.name is None and is_bulk else self._model

    def backend(self, options: AskOptions, only_records: bool) -> Backend:
        """Return the backend for a request, not yet loaded, or refuse what it cannot do."""
        backend = find_backend(self._model_for(options, only_records))
        options.check_for(backend)
        return backend

    def loaded(self, options: AskOptions, only_records: bool) -> Backend:
        """Return the same, loading each model when it is first needed."""
        name = self._model_for(options, only_records).name
        with self._lock:
            if name not in self._loaded:
                (backend := self.backend(options, only_records)).load()
                self._loaded[name] = backend
        return self._loaded[name]
