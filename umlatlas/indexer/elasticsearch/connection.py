"""The client, and its failures in words that name the cause and hold no secret."""

import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import unquote, urlsplit

from elasticsearch import (
    ApiError,
    AuthenticationException,
    ConnectionTimeout,
    Elasticsearch,
    SerializationError,
    SSLError,
    TransportError,
    UnsupportedProductError,
)

from umlatlas.errors import AGAIN, IndexUnavailable, UsageError
from umlatlas.settings import Settings

_IF_DOWN = f"See that it is up, and {AGAIN}"
IF_REFUSED = f"Mend that on the server, and {AGAIN}"
_SECONDS_FOR_A_REQUEST = 60
_BAD_URL = "elasticsearch_url must look like https://USER:PASSWORD@HOST:9200, with the password percent-encoded."


def connect(settings: Settings) -> Elasticsearch:
    url, login = _url_and_login(settings.elasticsearch_url.get_secret_value() if settings.elasticsearch_url else "")
    options: dict[str, Any] = {"basic_auth": login}
    if settings.elasticsearch_api_key:
        options["api_key"] = settings.elasticsearch_api_key.get_secret_value().strip()
        if login:
            raise UsageError("Give Elasticsearch either a password in its URL or an API key, not both.")
        if not re.fullmatch(r"[A-Za-z0-9+/=_-]+", options["api_key"]):
            raise UsageError("elasticsearch_api_key must be the `encoded` form of the key, which is base64.")
    if authority := settings.elasticsearch_ca:
        if not url.startswith("https:"):
            raise UsageError("elasticsearch_ca is set, so elasticsearch_url must start with https://.")
        try:
            ssl.create_default_context(cafile=authority)
        except OSError as error:
            problem = f"elasticsearch_ca: {authority} is no readable PEM certificate: {error}"
            raise UsageError(f"{problem}. Give Elasticsearch's http_ca.crt.") from None
        options["ca_certs"] = str(authority)
    try:
        # The client retries without a pause, which helps only with a connection that has gone stale.
        return Elasticsearch(url, request_timeout=_SECONDS_FOR_A_REQUEST, max_retries=1, retry_on_status=(), **options)
    except ValueError:
        raise UsageError(_BAD_URL) from None


@contextmanager
def failures_explained(client: Elasticsearch) -> Iterator[None]:
    try:
        yield
    except (ApiError, TransportError) as error:
        raise IndexUnavailable(f"Elasticsearch at {client.transport.node_pool.get().base_url} {_why(error)}") from error


def cause_of(error: dict[str, Any]) -> str:
    """`error` is as the server reports it, for a request or for one of its items."""
    root = (error.get("root_cause") or [error])[0]
    return f"{root.get('reason')} ({root.get('type')})"


def _url_and_login(text: str) -> tuple[str, tuple[str, str] | None]:
    try:
        url = urlsplit(text.strip())
        port = url.port
    except ValueError:
        raise UsageError(_BAD_URL) from None
    # An unescaped / in a password would put the rest of it in the path, and so in messages.
    if url.scheme not in ("http", "https") or not url.hostname or "@" in url.path or url.query or url.fragment:
        raise UsageError(_BAD_URL)
    default_port = ":80" if url.scheme == "http" and port is None else ""
    login = (unquote(url.username), unquote(url.password or "")) if url.username else None
    return f"{url.scheme}://{url.netloc.rpartition('@')[2]}{default_port}{url.path.rstrip('/')}", login


def _why(error: ApiError | TransportError) -> str:
    match error:
        case SSLError():
            return f"failed the TLS check: {error.message}. For a private authority, set elasticsearch_ca."
        case ConnectionTimeout():
            return f"did not answer in time. {_IF_DOWN}"
        case UnsupportedProductError() | SerializationError():
            return "does not answer as Elasticsearch does. Correct elasticsearch_url."
        case TransportError():
            return f"cannot be reached: {str(error.message).rpartition(': ')[2]}. {_IF_DOWN}"
        case AuthenticationException():
            return "wants a valid password or API key. Give one in elasticsearch_url or elasticsearch_api_key."
        case ApiError(body={"error": dict(reported)}):
            return f"refused: {cause_of(reported)}. {IF_REFUSED}"
    return f"answered with status {error.status_code}. {IF_REFUSED}"
