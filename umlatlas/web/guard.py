"""What every request passes first. Plain ASGI, since Starlette's middleware class costs a task and a queue."""

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from umlatlas.atlas import Atlas
from umlatlas.web import limits
from umlatlas.web.access import Access, client_of, is_cross_site
from umlatlas.web.problems import answer_error
from umlatlas.web.uploads import Uploads
from umlatlas.web.visit import Visit

_HEADERS = {
    b"content-security-policy": b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    b"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    b"x-content-type-options": b"nosniff",
    b"cross-origin-resource-policy": b"same-origin",
    b"referrer-policy": b"same-origin",
    b"cache-control": b"private, no-cache",
}
_LARGEST_BODY = limits.LARGEST_UPLOAD + 4096  # with the form around it


class Guard:
    def __init__(self, app: ASGIApp, atlas: Atlas, access: Access, uploads: Uploads) -> None:
        self._app, self._atlas, self._access, self._uploads = app, atlas, access, uploads
        self._rate = limits.Rate(limits.REQUESTS_A_MINUTE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        if scope["method"] == "HEAD":  # the server, which keeps its own scope, leaves the body out
            scope = {**scope, "method": "GET"}
        request = Request(scope)
        visit = scope["visit"] = Visit(request, self._atlas, self._access, self._uploads)
        app = self._app
        try:
            self._admit(visit)
        except HTTPException as refusal:
            app = answer_error(request, refusal)
        await app(scope, _bounded(receive), _with_headers(send))

    def _admit(self, visit: Visit) -> None:
        request = visit.request
        if request.scope["path"].startswith("/static/"):  # a refusal's page needs its style
            return
        visit.public = not self._access.is_owner(request)
        if request.method != "GET" and is_cross_site(request):
            raise HTTPException(403, "This request came from another site.")
        if visit.public:
            self._rate.spend(client_of(request), _cost(request))
        _check_size(int(request.headers.get("content-length", 0)))


def _cost(request: Request) -> float:
    if request.method != "GET" or "upload" in request.query_params:
        return limits.UPLOAD_COST
    return limits.PICTURE_COST if request.scope["path"].endswith(".webp") else 1


def _check_size(size: int) -> None:
    if size > _LARGEST_BODY:
        raise HTTPException(413, f"A file may have at most {limits.UPLOAD_MB} MB.")


def _bounded(receive: Receive) -> Receive:
    size = 0

    async def counting() -> Message:
        nonlocal size
        message = await receive()
        size += len(message.get("body", b""))
        _check_size(size)
        return message

    return counting


def _with_headers(send: Send) -> Send:
    async def adding(message: Message) -> None:
        if message["type"] == "http.response.start":
            given = {name for name, _ in message["headers"]}
            message["headers"] = [*message["headers"], *(each for each in _HEADERS.items() if each[0] not in given)]
        await send(message)

    return adding
