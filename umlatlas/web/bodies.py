"""A request's body, taken in whole before any route parses it: bounded in size, in slowness and in all."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from starlette.exceptions import HTTPException
from starlette.formparsers import MultiPartParser
from starlette.requests import Request
from starlette.types import Message, Receive

from umlatlas.web import limits

_LARGEST_WITH_A_FILE = limits.LARGEST_UPLOAD + 4096
_PIECE = 2**15

MultiPartParser.spool_max_size = _LARGEST_WITH_A_FILE  # or uploads would go to disk, which may be full


class Bodies:
    """Only for use on the event loop."""

    def __init__(self) -> None:
        self._held = 0

    @asynccontextmanager
    async def arrived(self, request: Request) -> AsyncIterator[Receive]:
        body = bytearray()
        try:
            await self._take_in(request, body)
            yield _replaying(body, request.receive)
        finally:
            self._held -= len(body)
            body.clear()

    async def _take_in(self, request: Request, body: bytearray) -> None:
        _check_size(request, int(request.headers.get("content-length", 0)))
        now = asyncio.get_running_loop().time
        deadline = now() + limits.SECONDS_OF_PATIENCE
        try:
            async with asyncio.timeout_at(deadline) as timeout:
                async for piece in request.stream():
                    _check_size(request, len(body) + len(piece))
                    if self._held + len(piece) > limits.MOST_BYTES_ARRIVING:
                        raise HTTPException(429, "Many uploads are waiting. Try again in 10 s.", {"Retry-After": "10"})
                    body += piece
                    self._held += len(piece)
                    earned = len(piece) / limits.LEAST_BYTES_A_SECOND
                    timeout.reschedule(deadline := min(deadline + earned, now() + limits.SECONDS_OF_PATIENCE))
        except TimeoutError:
            raise HTTPException(
                408, "The request arrived too slowly. Check the connection, and send it again.", {"Connection": "close"}
            ) from None


def is_json(request: Request) -> bool:
    return request.headers.get("content-type", "json").partition(";")[0].strip().lower().endswith("json")


def _check_size(request: Request, size: int) -> None:
    has_a_file = request.method == "POST" and request.headers.get("content-type", "").lower().startswith("multipart/")
    is_a_model = request.method == "PUT" and request.scope["path"].endswith("/correction") and is_json(request)
    if size > _LARGEST_WITH_A_FILE:
        raise HTTPException(413, f"A file or a model may have at most {limits.UPLOAD_MB} MB. Send a smaller one.")
    if size > limits.LARGEST_FORM and not (has_a_file or is_a_model):
        raise HTTPException(413, f"A form or JSON may have at most {limits.FORM_KB} KB. Send less at a time.")


def _replaying(body: bytearray, afterwards: Receive) -> Receive:
    starts = iter(range(0, len(body) or 1, _PIECE))

    async def receive() -> Message:
        if (start := next(starts, None)) is None:
            return await afterwards()
        if start:
            await asyncio.sleep(0)  # forms are parsed on the event loop, so others get a turn between the pieces
        end = start + _PIECE
        return {"type": "http.request", "body": bytes(body[start:end]), "more_body": end < len(body)}

    return receive
