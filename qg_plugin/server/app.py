"""The routes. A request names no path: a file's name only gives its format and its label."""

import asyncio
import shutil
from collections.abc import AsyncIterator
from contextlib import aclosing
from dataclasses import dataclass, replace
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory
from typing import Annotated, Any
from urllib.parse import urlsplit

from fastapi import Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.responses import JSONResponse, StreamingResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel
from starlette.requests import ClientDisconnect

from .. import __version__
from ..asking.generator import QuestionGenerator
from ..asking.loop import Job
from ..asking.options import AskOptions
from ..errors import QGError
from ..files.jsonl import json_line
from ..inputs.documents import PAGED
from ..inputs.reading import UPLOAD_ENDINGS, read_upload
from ..inputs.rows import row_format
from ..kinds import DEFAULT_KIND, KINDS
from ..kinds.prompting import LEVELS
from ..languages import ENGLISH
from ..outputs import FORMATS, write_questions
from ..records import Question
from .guard import Guard
from .worker import Worker

_BYTES = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_REFUSALS: dict[int | str, dict[str, Any]] = {
    400: {"description": "The input cannot be read, or unpacks to more than the limit"},
    403: {"description": "A foreign Host or Origin"},
    413: {"description": "The upload is over the limit"},
    503: {"description": "The queue is full"},
}


@dataclass(frozen=True)
class Limits:
    upload_bytes: int = 100_000_000
    unpacked_bytes: int = 250_000_000
    requests: int = 32
    """How many requests may be open at one time."""


class Service(BaseModel):
    kinds: list[str]
    """Those that this server's model can make."""
    kind_labels: dict[str, str]
    marked_by_hand: list[str]
    """The kinds whose answer is a model answer."""
    levels: list[str]
    endpoint: str | None
    """The host that users' text is sent to, if it leaves this server."""
    file_endings: list[str]
    paged_endings: list[str]
    formats: dict[str, str]
    format_labels: dict[str, str]
    articles: list[str]
    """A typed answer is right with or without one of these."""
    limits: Limits


class Export(BaseModel):
    title: str = "Quiz"
    questions: list[Question]


def _exported(export: Export, name: str) -> Response:
    with TemporaryDirectory() as scratch:
        path = Path(scratch, "questions" + (FORMATS[name].endings[0] if name in FORMATS else ""))
        write_questions(export.questions, path, name, export.title)
        if path.is_dir():
            path = Path(shutil.make_archive(str(path), "zip", path))
        disposition = {"Content-Disposition": f'attachment; filename="{path.name}"'}
        return Response(
            path.read_bytes(), headers=disposition, media_type="application/octet-stream"
        )


def create_app(generator: QuestionGenerator, limits: Limits | None = None) -> FastAPI:
    backend, limits = generator.backend, limits or Limits()
    # FastAPI's own pages of documentation load scripts from other sites.
    app = FastAPI(title="qg-plugin", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Guard, most_bytes=limits.upload_bytes)
    worker, places, parsers = Worker(), asyncio.Semaphore(limits.requests), asyncio.Semaphore(2)

    @app.exception_handler(QGError)
    def bad_input(_request: Request, error: QGError) -> Response:
        return JSONResponse({"detail": str(error).encode(errors="replace").decode()}, 400)

    @app.exception_handler(ClientDisconnect)
    def gone(_request: Request, _error: ClientDisconnect) -> Response:
        return Response(status_code=400)

    async def place_in_queue() -> AsyncIterator[None]:
        if places.locked():
            detail = f"the queue is full at {limits.requests} requests; try again shortly"
            raise HTTPException(503, detail, {"Retry-After": "5"})
        async with places:
            yield

    @app.get("/api/service")
    def service() -> Service:
        """Say what this server can read, make and write, and its limits."""
        return Service(
            kinds=[name for name, kind in KINDS.items() if kind.suits(backend)],
            kind_labels={name: kind.label for name, kind in KINDS.items()},
            marked_by_hand=[name for name, kind in KINDS.items() if kind.is_marked_by_hand],
            levels=list(LEVELS) if backend.is_chat_model else [],
            endpoint=backend.model.endpoint and urlsplit(backend.model.endpoint).hostname,
            file_endings=UPLOAD_ENDINGS,
            paged_endings=list(PAGED),
            formats={name: one.endings[0] for name, one in FORMATS.items()},
            format_labels={name: one.label for name, one in FORMATS.items() if one.label},
            articles=sorted(ENGLISH.articles),
            limits=limits,
        )

    @app.post(
        "/api/questions",
        dependencies=[Depends(place_in_queue)],
        response_class=StreamingResponse,
        responses={
            200: {"content": {"application/x-ndjson": {}}},
            **_REFUSALS,
        },
        openapi_extra={"requestBody": {"required": True, "content": _BYTES}},
    )
    async def questions(
        request: Request,
        name: Annotated[str, Query(max_length=255, description="The file's name")] = "text",
        n: Annotated[int | None, Query(ge=1, description="For each document or record")] = None,
        kind: Annotated[str, Query(description=f"One or more of {','.join(KINDS)}")] = DEFAULT_KIND,
        pages: Annotated[str | None, Query(description="Such as 3-9")] = None,
        seed: int = 0,
        about: Annotated[str | None, Query(description="A topic or a list of terms")] = None,
        level: Annotated[str | None, Query(json_schema_extra={"enum": list(LEVELS)})] = None,
        text_field: Annotated[str | None, Query(description="Has each record's text")] = None,
    ) -> StreamingResponse:
        """The body is a file or plain text. The reply has a JSON object on each line.

        Its `type` is `question` (with the `question` and its `position` in the input, to sort
        by) or `note` (with a `text`), and on the last line `done` or `error` (with a `text`).
        """
        options, label = (
            AskOptions(n, kind, seed, None, about, level),
            PureWindowsPath(name).name or "text",
        )
        chosen = await asyncio.to_thread(generator.backend_for, options, bool(row_format(label)))
        reading = replace(
            options.read_options(pages, text_field), most_unpacked=limits.unpacked_bytes
        )
        data = await request.body()
        async with parsers:
            if await request.is_disconnected():
                raise ClientDisconnect
            job = Job(chosen, await asyncio.to_thread(read_upload, data, label, reading), options)
            await asyncio.to_thread(job.wanted, 1)  # Others need not wait while a book is cut up.

        async def lines() -> AsyncIterator[bytes]:
            async with aclosing(worker.events(job)) as events:
                async for event in events:
                    yield json_line(event).encode(errors="replace")

        return StreamingResponse(lines(), media_type="application/x-ndjson")

    @app.post(
        "/api/export",
        dependencies=[Depends(place_in_queue)],
        response_class=Response,
        responses={200: {"content": _BYTES}, **_REFUSALS},
    )
    def export(
        export: Export, format: Annotated[str, Query(json_schema_extra={"enum": list(FORMATS)})]
    ) -> Response:
        """Return the questions as a file. BEIR's folder comes as a ZIP archive."""
        return _exported(export, format)

    app.mount("/", StaticFiles(directory=Path(__file__).parent / "page", html=True))
    return app
