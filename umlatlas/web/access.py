"""Who is the owner: whoever is on this computer, has the token, or has signed in with it."""

import secrets
from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.exceptions import HTTPException
from starlette.requests import Request

from umlatlas.settings import Secret
from umlatlas.web.limits import GUESSES_A_MINUTE
from umlatlas.web.rates import Rate

COOKIE = "umlatlas_session"
_WRONG_TOKEN = "That is not the token. Use the one that the server was given in UMLATLAS_WEB_TOKEN."
_PROXY_HEADERS = ("forwarded", "via", "x-real-ip", "x-forwarded-for", "x-forwarded-host", "x-forwarded-proto")


class Access:
    def __init__(self, on_loopback: bool, token: Secret | None) -> None:
        self._on_loopback = on_loopback
        self._token = token.get_secret_value().encode() if token else b""
        self._guesses = Rate(GUESSES_A_MINUTE)
        self._sessions: set[str] = set()

    @property
    def has_token(self) -> bool:
        return bool(self._token)

    def is_owner(self, request: Request) -> bool:
        if self._on_loopback and not _came_through_proxy(request):
            if not _names_loopback(request.headers.get("host", "")):
                # A site can point its own name at 127.0.0.1, and the browser then lets it read the answers.
                raise HTTPException(403, "Open this atlas as localhost, or through a proxy that sets X-Forwarded-For.")
            return True
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            self._check(request, token)
            return True
        return self.is_signed_in(request)

    def is_signed_in(self, request: Request) -> bool:
        return request.cookies.get(COOKIE) in self._sessions

    def sign_in(self, request: Request, token: str) -> str:
        """The cookie's value."""
        self._check(request, token)
        self._sessions.add(session := secrets.token_urlsafe())
        return session

    def sign_out(self, request: Request) -> None:
        self._sessions.discard(request.cookies.get(COOKIE, ""))

    def _check(self, request: Request, token: str) -> None:
        # Paid before the comparison: otherwise a guesser could ignore the refusals and wait for a success.
        self._guesses.spend(client_of(request))
        if not (self._token and secrets.compare_digest(token.strip().encode(), self._token)):
            raise HTTPException(401, _WRONG_TOKEN, {"WWW-Authenticate": "Bearer"})
        self._guesses.refund(client_of(request))


def client_of(request: Request) -> str:
    return request.client.host if request.client else ""


def is_cross_site(request: Request) -> bool:
    """Browsers send one of these headers with every write, and no page can forge them. Programs send neither."""
    if site := request.headers.get("sec-fetch-site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("origin")
    return origin is not None and origin.partition("://")[2] != request.headers.get("host")


def _came_through_proxy(request: Request) -> bool:
    """A bare `proxy_pass` in nginx adds no header, and has long spoken HTTP/1.0."""
    return request.scope["http_version"] == "1.0" or any(name in request.headers for name in _PROXY_HEADERS)


def _names_loopback(host: str) -> bool:
    with suppress(ValueError):
        name = urlsplit(f"//{host}").hostname or ""
        return name == "localhost" or name.endswith(".localhost") or ip_address(name).is_loopback
    return False
