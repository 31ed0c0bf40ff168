"""Uvicorn would wait for ever for a request's head, and for the end of a body that was refused."""

import asyncio

from uvicorn.protocols.http.h11_impl import H11Protocol

from umlatlas.web import limits


class Connection(H11Protocol):
    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._await_a_request()

    def on_response_complete(self) -> None:
        self._timer.cancel()
        self._await_a_request()
        super().on_response_complete()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def _await_a_request(self) -> None:
        self._timer = self.loop.call_later(limits.SECONDS_OF_PATIENCE, self._close_if_none_came)

    def _close_if_none_came(self) -> None:
        if self.cycle is None or self.cycle.response_complete:
            self.transport.close()
