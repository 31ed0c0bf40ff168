"""What every request passes first. Plain ASGI, since Starlette's middleware class costs a task and a queue."""

from contextlib import AsyncExitStack

from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from umlatlas.atlas import Atlas
from umlatlas.web import limits
from umlatlas.web.access import Access, client_of, is_cross_site
from umlatlas.web.bodies import Bodies
from umlatlas.web.lanes import Lanes
from umlatlas.web.problems import answer_error
from umlatlas.web.rates import Rate
from umlatlas.web.uploads import Uploads
from umlatlas.web.visit import FOR_THE_OWNER, Visit

_HEADERS = {
    b"content-security-policy": b"default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    b"connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    b"x-content-type-options": b"nosniff",
    b"cross-origin-resource-policy": b"same-origin",
    b"referrer-policy": b"same-origin",
    b"cache-control": b"private, no-cache",
}
_TAKING_VISITORS_BODIES = ("/api/search", "/uploads", "/sign-in", "/sign-out")


class Guard:
    def __init__(self, app: ASGIApp, atlas: Atlas, access: Access) -> None:
        self._app, self._atlas, self._access = app, atlas, access
        self._uploads, self._bodies, self._lanes = Uploads(), Bodies(), Lanes()
        self._rate = Rate(limits.REQUESTS_A_MINUTE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["method"] == "HEAD":  # the server, which keeps its own scope, leaves the body out
            scope = {**scope, "method": "GET"}
        request = Request(scope, receive)
        visit = scope["visit"] = Visit(request, self._atlas, self._access, self._uploads)
        app, held = self._app, AsyncExitStack()

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                await held.aclose()  # a slow reader must not keep others waiting
                message["headers"] = _with_our_own(message["headers"])
            await send(message)

        async with held:
            try:
                if not scope["path"].startswith("/static/"):  # a refusal's page needs its style
                    lane = self._lanes.lane_of(request)
                    self._admit(visit, lane.price)
                    receive = await held.enter_async_context(self._bodies.arrived(request))
                    await held.enter_async_context(lane.places)
            except HTTPException as refusal:
                app = answer_error(request, refusal)
            except ClientDisconnect:
                return
            await app(scope, receive, sending)

    def _admit(self, visit: Visit, price: float) -> None:
        request, is_write = visit.request, visit.request.method != "GET"
        visit.public = not self._access.is_owner(request)
        if is_write and is_cross_site(request):
            raise HTTPException(403, "This request came from another site. Use the atlas's own pages.")
        if visit.public:
            self._rate.spend(client_of(request), price)
            if is_write and request.scope["path"] not in _TAKING_VISITORS_BODIES:
                raise HTTPException(403, FOR_THE_OWNER)
        if len(request.scope["raw_path"]) + len(request.scope["query_string"]) > limits.LONGEST_ADDRESS:
            raise HTTPException(
                414, f"An address may have {limits.LONGEST_ADDRESS:,} characters. Use fewer words or filters."
            )


def _with_our_own(headers: list[tuple[bytes, bytes]]) -> list[tuple[bytes, bytes]]:
    given = {name for name, _ in headers}
    return [*headers, *(each for each in _HEADERS.items() if each[0] not in given)]
