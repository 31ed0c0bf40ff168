"""Pictures to search by, held in memory for a while, so that their results have a URL to filter and page through."""

import secrets
from threading import Lock

from starlette.exceptions import HTTPException

from umlatlas.web.limits import LARGEST_UPLOAD

_MOST_BYTES = 8 * LARGEST_UPLOAD
_MOST_PICTURES = 1000


class Uploads:
    def __init__(self) -> None:
        self._pictures: dict[str, bytes] = {}
        self._lock = Lock()

    def add(self, picture: bytes) -> str:
        with self._lock:
            self._pictures[key := secrets.token_hex(12)] = picture
            while len(self._pictures) > _MOST_PICTURES or sum(map(len, self._pictures.values())) > _MOST_BYTES:
                del self._pictures[next(iter(self._pictures))]
        return key

    def get(self, key: str) -> bytes:
        if (picture := self._pictures.get(key)) is None:
            raise HTTPException(410, "The picture of this search is no longer held. Drop or paste it again.")
        return picture
