"""Every failure as `{"error": cause}`."""

from collections.abc import Mapping

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from glyphwise.scripts.console import one_line


def refusal(status: int, cause: str, headers: Mapping[str, str] | None = None) -> JSONResponse:
    return JSONResponse({"error": one_line(cause)}, status, headers)


def explain_errors(app: FastAPI) -> None:
    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> JSONResponse:
        lost = error.status_code in (404, 405)
        cause = f"there is no {request.method} {request.scope['path']}; see /docs" if lost else error.detail
        return refusal(error.status_code, cause, error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(_: Request, error: RequestValidationError) -> JSONResponse:
        return refusal(422, "; ".join(map(_describe, error.errors()[:5])))

    @app.exception_handler(ClientDisconnect)
    async def abandoned(*_: object) -> JSONResponse:
        return refusal(400, "the upload was cut short")

    @app.exception_handler(Exception)
    async def failed(_: Request, error: Exception) -> JSONResponse:
        # uvicorn logs the error and drops the connection, which the client must not reuse.
        cause = f"the server failed with {type(error).__name__}; its log has the details"
        return refusal(500, cause, {"Connection": "close"})


def _describe(fault: Mapping) -> str:
    if fault["type"] == "json_invalid" or tuple(fault["loc"]) == ("body",):
        return "the body must be a JSON object, sent with Content-Type: application/json"
    name = next(part for part in reversed(fault["loc"]) if isinstance(part, str))
    cause = "there is no such option" if fault["type"] == "extra_forbidden" else fault["msg"]
    return f"{name}: {cause[0].lower()}{cause[1:]}"
