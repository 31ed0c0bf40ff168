"""Listening, until stopped."""

import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from ipaddress import ip_address

import uvicorn

from umlatlas.atlas import Atlas
from umlatlas.errors import AtlasError
from umlatlas.web.app import make_app


def run_server(atlas: Atlas, host: str, port: int, announce: Callable[[str], None]) -> None:
    # Uvicorn raises the signal again once it has stopped, and the default action would skip all closing.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), _listener(host, port) as listener, atlas.keep_indexed():
        address, port = listener.getsockname()[:2]
        on_loopback = ip_address(address).is_loopback
        config = uvicorn.Config(
            make_app(atlas, on_loopback),
            log_level="warning",
            access_log=False,
            server_header=False,
            ws="none",
            timeout_graceful_shutdown=5,
        )
        announce(f"Serving at http://{f'[{address}]' if ':' in address else address}:{port}/ until Ctrl-C.")
        if not on_loopback:
            owner = "Sign in at /sign-in" if atlas.settings.web_token else "Set UMLATLAS_WEB_TOKEN"
            announce(f"Visitors get a read-only view without private repositories and local folders. {owner} for more.")
        uvicorn.Server(config).run([listener])


def _listener(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        raise AtlasError(f"Cannot listen on {host}, port {port}: {error}. Try another --host or --port.") from error
    # Connections inherit this. Without it, an answer's body waits 40 ms for its headers to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
