"""A picture and its options, from a raw body or a multipart form."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from tempfile import SpooledTemporaryFile
from typing import IO

from fastapi import HTTPException, Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from glyphwise.ink.errors import PictureError
from glyphwise.ink.pdf import PdfRegion
from glyphwise.scripts.server.schemas import ReadOptions

_IN_MEMORY = 2**20  # Bytes. A larger upload waits its turn on disk, as Starlette has a form's file do.
_FILE = {
    "type": "string",
    "format": "binary",
    "description": "A picture, pen strokes (InkML or JSON) or a PDF.",
}
_FORM = {"type": "object", "required": ["file"], "properties": {"file": _FILE}}
# FastAPI infers one kind of body for a route, and this one takes two.
REQUEST_BODY = {
    "required": True,
    "content": {"application/octet-stream": {"schema": _FILE}, "multipart/form-data": {"schema": _FORM}},
}


@asynccontextmanager
async def received(request: Request, options: ReadOptions) -> AsyncIterator[tuple[IO[bytes], ReadOptions]]:
    """Give the file and the options, of which a form's fields override the query's."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        with SpooledTemporaryFile(_IN_MEMORY) as file:
            async for chunk in request.stream():
                file.write(chunk)
            yield file, options
        return
    async with request.form(max_files=1, max_fields=16, max_part_size=1024) as form:
        fields = {name: value for name, value in form.items() if isinstance(value, str)}
        files = [value for value in form.values() if not isinstance(value, str)]
        if not files:
            raise HTTPException(422, "the form holds no file; with curl, send it as -F file=@picture.png")
        try:
            options = ReadOptions.model_validate({**request.query_params, **fields})
        except ValidationError as error:
            raise RequestValidationError(error.errors()) from None
        yield files[0].file, options


def picture_of(file: IO[bytes], options: ReadOptions) -> bytes | PdfRegion:
    file.seek(0)
    data = file.read()
    if options.page is None and options.box is None:
        return data
    try:
        box = None if options.box is None else tuple(map(float, options.box.split(",")))
    except ValueError:
        raise PictureError("box: expected numbers, as in 72,100,300,140") from None
    return PdfRegion(data, options.page, box)
