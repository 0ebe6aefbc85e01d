"""Admit only so many requests, of only such a size, for only so long."""

import asyncio
from collections.abc import Collection

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from glyphwise.scripts.server.errors import refusal
from glyphwise.scripts.server.limits import Limits


class Intake:
    """One queue for `paths`. A request holds its place from before its first byte until it is answered.

    uvicorn discards the rest of a refused body, so a client that is still sending gets to read the refusal.
    """

    def __init__(self, app: ASGIApp, paths: Collection[str], limits: Limits) -> None:
        self._app, self._paths, self._limits = app, paths, limits
        self._admitted = 0  # Only the event loop's thread touches it.
        self._too_large = f"the request is over the limit of {limits.upload_bytes:,} bytes"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] not in self._paths:
            return await self._app(scope, receive, send)
        if int(Headers(scope=scope).get("content-length", 0)) > self._limits.upload_bytes:
            return await refusal(413, self._too_large)(scope, receive, send)
        if self._admitted >= self._limits.queue:
            cause = f"the server is busy with its limit of {self._limits.queue} requests; try again"
            return await refusal(503, cause, {"Retry-After": "1"})(scope, receive, send)
        self._admitted += 1
        try:
            await self._app(scope, self._limited(receive), send)
        finally:
            self._admitted -= 1

    def _limited(self, receive: Receive) -> Receive:
        deadline = asyncio.get_running_loop().time() + self._limits.upload_seconds
        size = 0

        async def receive_limited() -> Message:
            nonlocal size
            try:
                async with asyncio.timeout_at(deadline):
                    message = await receive()
            except TimeoutError:
                cause = f"the upload took longer than the limit of {self._limits.upload_seconds} s"
                raise HTTPException(408, cause, {"Connection": "close"}) from None
            size += len(message.get("body", b""))
            if size > self._limits.upload_bytes:  # A chunked body declares no length.
                raise HTTPException(413, self._too_large)
            return message

        return receive_limited
