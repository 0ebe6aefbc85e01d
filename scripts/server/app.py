"""The application: the API, the page and the docs, behind the guard."""

from collections.abc import Iterable
from importlib.metadata import version
from importlib.resources import files

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.responses import HTMLResponse

from glyphwise.reading.reader import Reader
from glyphwise.scripts.server.api import add_api
from glyphwise.scripts.server.docs import write_docs
from glyphwise.scripts.server.errors import explain_errors
from glyphwise.scripts.server.guard import Guard
from glyphwise.scripts.server.limits import Limits

# Not `mimetypes`, which on Windows may call a script plain text.
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def create_app(reader: Reader, threads: int, limits: Limits, host_names: Iterable[str] = ()) -> FastAPI:
    app = FastAPI(
        title="glyphwise",
        version=version("glyphwise"),
        description="Read a picture of a formula into LaTeX.",
        docs_url=None,  # FastAPI's own pages load their scripts from a CDN.
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    add_api(app, reader, threads, limits)
    _add_pages(app)
    explain_errors(app)
    app.add_middleware(Guard, host_names)  # The last to be added is the first to see a request.
    return app


def _add_pages(app: FastAPI) -> None:
    found = [*(files(__package__) / "static").iterdir(), files("glyphwise.scripts") / "theme.css"]
    assets = {file.name: file.read_bytes() for file in found if file.name.rpartition(".")[2] in _TYPES}

    @app.api_route("/static/{name}", methods=["GET", "HEAD"], include_in_schema=False)
    async def asset(name: str) -> Response:
        if name not in assets:
            raise HTTPException(404)
        return Response(assets[name], media_type=_TYPES[name.rpartition(".")[2]])

    @app.api_route("/", methods=["GET", "HEAD"], include_in_schema=False)
    async def page() -> Response:
        return await asset("index.html")

    @app.get("/docs", include_in_schema=False)
    async def docs(request: Request) -> Response:
        return HTMLResponse(write_docs(app.openapi(), str(request.base_url)))
