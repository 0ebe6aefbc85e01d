"""A picture and its options, from a raw body or a multipart form."""

from fastapi import HTTPException, Request
from fastapi.exceptions import RequestValidationError
from pydantic import ValidationError

from glyphwise.ink.errors import PictureError
from glyphwise.ink.pdf import PdfRegion
from glyphwise.scripts.server.schemas import ReadOptions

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


async def receive_upload(request: Request, options: ReadOptions) -> tuple[bytes, ReadOptions]:
    """Return the file's bytes and the options, of which a form's fields override the query's."""
    if not request.headers.get("content-type", "").lower().startswith("multipart/form-data"):
        return await request.body(), options
    async with request.form(max_files=1, max_fields=16, max_part_size=1024) as form:
        fields = {name: value for name, value in form.items() if isinstance(value, str)}
        files = [value for value in form.values() if not isinstance(value, str)]
        if not files:
            raise HTTPException(422, "the form holds no file; with curl, send it as -F file=@picture.png")
        try:
            options = ReadOptions.model_validate({**request.query_params, **fields})
        except ValidationError as error:
            raise RequestValidationError(error.errors()) from None
        return await files[0].read(), options


def picture_of(data: bytes, options: ReadOptions) -> bytes | PdfRegion:
    if options.page is None and options.box is None:
        return data
    try:
        box = None if options.box is None else tuple(map(float, options.box.split(",")))
    except ValueError:
        raise PictureError("box: expected numbers, as in 72,100,300,140") from None
    return PdfRegion(data, options.page, box)
