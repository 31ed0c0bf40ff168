"""What an address or a document held last time, so that neither is read again while it is unchanged."""

from collections.abc import Sequence

import sqlalchemy as sa

from umlatlas.catalog.database import upsert
from umlatlas.catalog.known import KnownPart
from umlatlas.catalog.tables import Row, documents, now, places

_AT = sa.select(places).where(places.c.url == sa.bindparam("url"))
_REMEMBER, _RECORD_DOCUMENT = upsert(places, ("url",)), upsert(documents, ("id",))


def remembered(connection: sa.Connection, url: str) -> Row | None:
    return connection.execute(_AT, {"url": url}).first()


def remember(
    connection: sa.Connection, url: str, version: str, *, content_id: str | None = None, found: object = None
) -> None:
    row = {"url": url, "version": version, "content_id": content_id, "found": found, "checked": now()}
    connection.execute(_REMEMBER, row)


def record_document(connection: sa.Connection, document_id: str, git_blob: str, parts: Sequence[KnownPart]) -> None:
    connection.execute(_RECORD_DOCUMENT, {"id": document_id, "git_blob": git_blob, "parts": parts})
