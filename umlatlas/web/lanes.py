"""Each kind of work waits in a lane of its own, so that a queue for one cannot take the threads of the others."""

from asyncio import Semaphore
from dataclasses import dataclass

from starlette.requests import Request

_LONG_JOBS = ("/export", "/samples", "/model", "/remove")


@dataclass(frozen=True)
class Lane:
    places: Semaphore
    price: float
    """In requests, for a visitor's rate limit."""


class Lanes:
    """Together they have fewer places than Starlette has threads, which is 40."""

    def __init__(self) -> None:
        self._pictures = Lane(Semaphore(8), 0.1)
        self._examples = Lane(Semaphore(2), 5)
        self._searches = Lane(Semaphore(4), 1)
        self._long_jobs = Lane(Semaphore(2), 5)
        self._writes = Lane(Semaphore(4), 5)
        self._others = Lane(Semaphore(8), 1)

    def lane_of(self, request: Request) -> Lane:
        path, is_write = request.scope["path"], request.method != "GET"
        if request.query_params.get("upload") or (is_write and path == "/api/search"):
            return self._examples
        if is_write:
            is_removal = request.method == "DELETE" and path.rpartition("/")[0] == "/api/diagrams"
            return self._long_jobs if is_removal or path.endswith(_LONG_JOBS) else self._writes
        if path.endswith((".webp", ".png")):
            return self._pictures
        return self._searches if path in ("/", "/api/search") else self._others
