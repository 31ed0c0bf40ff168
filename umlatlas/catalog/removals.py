"""What has been taken out of the atlas, and is kept out."""

import re
from collections.abc import Iterable
from itertools import accumulate
from urllib.parse import unquote

import sqlalchemy as sa

from umlatlas.catalog.tables import removals, sources

_ANY_OF = sa.select(removals.c.key).where(removals.c.key.in_(sa.bindparam("keys", expanding=True))).limit(1)
_HAS_ANY = sa.select(removals.c.key).limit(1)
_PINNED = re.compile(r"^git\+(.*)@[0-9a-f]{40,64}#.*", re.DOTALL)
_START = re.compile(r"^(\w+://([^/@]*@)?|[\w.-]+@)(www\.)?")
_REPOSITORY_ENDING = re.compile(r"(\.wiki)?\.git$")


def address_key(address: str) -> str:
    """One spelling for a place, however it is reached: HOST/PATH in lower case, or a local path."""
    address = _PINNED.sub(r"\1", address)
    if address.startswith(("/", "file:")):
        return (address if address.startswith("/") else unquote(address.removeprefix("file://"))).rstrip("/")
    rest = _START.sub("", address.partition("#")[0].lower(), 1)
    rest = rest if "://" in address else rest.replace(":", "/", 1)
    host, slash, path = unquote(rest).partition("/")
    host = "github.com" if host == "raw.githubusercontent.com" else host
    return _REPOSITORY_ENDING.sub("", f"{host}{slash}{path}".rstrip("/"))


def enclosing_keys(address: str) -> list[str]:
    """Its own key, and that of each folder and the host above it."""
    key = address_key(address)
    return [*accumulate(key.partition("?")[0].split("/"), "{}/{}".format), key]


def has_removals(connection: sa.Connection) -> bool:
    return connection.scalar(_HAS_ANY) is not None


def is_removed(connection: sa.Connection, addresses: Iterable[str | None], image_id: str | None = None) -> bool:
    keys = {key for address in addresses if address for key in enclosing_keys(address)} | {image_id or ""}
    return connection.scalar(_ANY_OF, {"keys": [key for key in keys if "\0" not in key]}) is not None


def note_removed(connection: sa.Connection, source_ids: Iterable[int] | sa.Select[int]) -> None:
    """These sources have to be read afresh if a removal is lifted."""
    connection.execute(sa.update(sources).where(sources.c.id.in_(source_ids)).values(has_removed=True))
