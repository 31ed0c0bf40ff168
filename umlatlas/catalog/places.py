"""What an address or a document held last time, so that neither is read again while it is unchanged."""

from collections.abc import Iterable, Sequence

import sqlalchemy as sa

from umlatlas.catalog.database import upsert
from umlatlas.catalog.known import KnownPart
from umlatlas.catalog.tables import Row, documents, now, places

_AT = sa.select(places).where(places.c.url == sa.bindparam("url"))
_AT_ANY = sa.select(places).where(places.c.url.in_(sa.bindparam("urls", expanding=True)))
_REMEMBER, _RECORD_DOCUMENT = upsert(places, ("url",)), upsert(documents, ("id",))


def remembered(connection: sa.Connection, url: str) -> Row | None:
    return connection.execute(_AT, {"url": url}).first()


def remembered_at(connection: sa.Connection, urls: list[str]) -> dict[str, Row]:
    return {row.url: row for row in connection.execute(_AT_ANY, {"urls": urls})}


def remember(
    connection: sa.Connection, url: str, version: str, *, content_id: str | None = None, found: object = None
) -> None:
    remember_all(connection, [(url, version, content_id, found)])


def remember_all(connection: sa.Connection, held: Iterable[tuple[str, str, str | None, object]]) -> None:
    """Each is an address, its sign of change, and the id of its content or what was found in it."""
    names, checked = ("url", "version", "content_id", "found", "checked"), now()
    if rows := [dict(zip(names, (*each, checked), strict=True)) for each in held]:
        connection.execute(_REMEMBER, rows)


def record_document(connection: sa.Connection, document_id: str, git_blob: str, parts: Sequence[KnownPart]) -> None:
    connection.execute(_RECORD_DOCUMENT, {"id": document_id, "git_blob": git_blob, "parts": parts})
