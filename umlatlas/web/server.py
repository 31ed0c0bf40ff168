"""Listening, until stopped."""

import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address

import uvicorn
from starlette.types import ASGIApp

from umlatlas.atlas import Atlas
from umlatlas.errors import AtlasError
from umlatlas.web import limits
from umlatlas.web.app import make_app
from umlatlas.web.connection import Connection


def run_server(atlas: Atlas, host: str, port: int, announce: Callable[[str], None]) -> None:
    # Uvicorn raises the signal again once it has stopped, and the default action would skip all closing.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), listening(host, port) as listener, atlas.keep_indexed():
        address, port = listener.getsockname()[:2]
        on_loopback = ip_address(address).is_loopback
        server = server_of(make_app(atlas, on_loopback))
        announce(f"Serving at http://{f'[{address}]' if ':' in address else address}:{port}/ until Ctrl-C.")
        if not on_loopback:
            owner = "Sign in at /sign-in" if atlas.settings.web_token else "Set UMLATLAS_WEB_TOKEN"
            announce(f"Visitors get a read-only view without private repositories and local folders. {owner} for more.")
        server.run([listener])


def server_of(app: ASGIApp) -> uvicorn.Server:
    config = uvicorn.Config(
        app,
        log_level="warning",
        access_log=False,
        server_header=False,
        http=Connection,
        h11_max_incomplete_event_size=limits.LARGEST_HEAD,
        ws="none",
        lifespan="off",
        timeout_graceful_shutdown=5,
    )
    return uvicorn.Server(config)


def listening(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise AtlasError(f"Cannot listen on {host}, port {port}: {error}. Try another --host or --port.") from error
    # Connections inherit this. Without it, an answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    if hasattr(socket, "TCP_USER_TIMEOUT"):  # Linux then drops a client that has stopped reading its answer
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, 1000 * limits.SECONDS_UNREAD)
    return listener
