"""The routes under /api."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import asdict, replace
from typing import IO, Annotated, Any, TypeVar

from fastapi import FastAPI, HTTPException, Query, Request

from glyphwise.ink.errors import PictureError
from glyphwise.latex import formats
from glyphwise.latex.parsing import MAX_CHARACTERS, LatexError
from glyphwise.reading.reader import Reader
from glyphwise.scripts.preview import preview as safe_mathml
from glyphwise.scripts.server import schemas
from glyphwise.scripts.server.intake import Intake
from glyphwise.scripts.server.limits import LATEX_BYTES, LATEX_QUEUE, Limits
from glyphwise.scripts.server.uploads import REQUEST_BODY, picture_of, received

Result = TypeVar("Result")

_FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"model": schemas.Failure, "description": cause}
    for status, cause in {
        400: "The body is malformed.",
        403: "The Host or Origin header names another site.",
        408: "The body arrived too slowly.",
        413: "The body is too large.",
        422: "The picture, the LaTeX or an option is unusable.",
        503: "The queue is full. Wait for the seconds that Retry-After gives.",
    }.items()
}


def add_api(app: FastAPI, reader: Reader, threads: int, limits: Limits) -> None:
    # LaTeX has its own thread and queue, so that editing stays quick while pictures wait.
    readers, converter = ThreadPoolExecutor(threads), ThreadPoolExecutor(1)
    app.add_middleware(Intake, ["/api/read"], limits)
    for_latex = replace(limits, upload_bytes=LATEX_BYTES, queue=LATEX_QUEUE)
    app.add_middleware(Intake, ["/api/convert", "/api/preview"], for_latex)

    @app.post(
        "/api/read",
        response_model=schemas.Reading,
        response_model_exclude_none=True,
        responses=_FAILURES,
        openapi_extra={"requestBody": REQUEST_BODY},
    )
    async def read(request: Request, options: Annotated[schemas.ReadOptions, Query()]) -> Any:
        """Read one formula. Send the file as the whole body, with any content type, or as the one file of a
        multipart form. Options go in the query or in the form's other fields."""
        async with received(request, options) as (file, chosen):
            return await _run(readers, lambda: _read(reader, file, chosen))

    @app.post("/api/convert", responses=_FAILURES)
    async def convert(body: schemas.Conversion) -> schemas.Text:
        """Write LaTeX in another format."""
        text = await _run(converter, lambda: formats.convert(body.latex, body.format, inline=body.inline))
        return schemas.Text(text=text)

    @app.post("/api/preview", responses=_FAILURES)
    async def preview(body: schemas.Formula) -> schemas.Preview:
        """Write LaTeX as MathML that is safe to put into a web page, whoever typed it."""
        return schemas.Preview(mathml=await _run(converter, lambda: safe_mathml(body.latex)))

    @app.get("/api/health")
    async def health() -> schemas.Health:
        """Say that the server is up, and state its limits. This never waits in a queue."""
        stated = schemas.StatedLimits(**asdict(limits), latex_characters=MAX_CHARACTERS)
        return schemas.Health(
            status="ok", version=app.version, threads=threads, formats=list(formats.FORMATS), limits=stated
        )


def _read(reader: Reader, file: IO[bytes], options: schemas.ReadOptions) -> Any:
    reading = replace(reader, top_k=options.top_k, doubts=options.doubts).read(picture_of(file, options))
    return formats.add_format(reading, options.format, inline=options.inline)


async def _run(pool: Executor, job: Callable[[], Result]) -> Result:
    """Do `job` on a worker. Bad input comes back as a value, as a traceback would keep its pixels."""

    def attempt() -> Result | ValueError:
        try:
            return job()
        except (PictureError, LatexError) as error:
            return ValueError(str(error))

    result = await asyncio.get_running_loop().run_in_executor(pool, attempt)
    if isinstance(result, ValueError):
        raise HTTPException(422, str(result))
    return result
