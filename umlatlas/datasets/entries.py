"""A diagram as a data set lists it: one copy, credited to one place where that copy was seen."""

import hashlib
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple, TypedDict

import sqlalchemy as sa

from umlatlas.catalog.origins import is_local, owner_of, short_name
from umlatlas.catalog.sources import IS_PUBLIC, SIGHTING_LICENCE, WITH_REPOSITORY
from umlatlas.catalog.tables import crawls, groups, images, readings, repositories, sightings, sources
from umlatlas.imaging.formats import has_document_name
from umlatlas.indexer.documents import UNKNOWN

PRIVATE = "in a repository that is private, or not known to be public"
WRONG_LICENCE = "under a licence that was not asked for, or an unknown one"
REFUTED = "given other types than the model's by raters who are tied"
_MOST_MIRRORS = 3


class Entry(TypedDict):
    """No value is ever null: loaders take a column's type from its first rows."""

    id: str
    label: str
    split: str
    family: str
    owner: str
    licence: str
    url: str
    mirrors: str
    source: str
    commit: str
    path: str
    page: int
    page_url: str
    labelled_by: str
    confidence: float
    model: str
    format: str
    width: int
    height: int
    first_seen: str


class Candidate(NamedTuple):
    """An entry, and what is known beside it that a manifest does not publish."""

    entry: Entry
    group_id: str
    repository: str
    owners: tuple[str, ...]
    """The credited one first, which is empty for a loose picture; then the others who have a copy."""
    unlisted: dict[str, str]
    """The columns that only go with pixels."""


@dataclass(frozen=True)
class Policy:
    licences: Collection[str]
    """In lower case. Empty for any."""
    private: bool
    salt: str
    """Keeps a local path from being guessed from the id that stands for it."""


def salt_of(connection: sa.Connection) -> str:
    """The microsecond at which the atlas's first crawl began, which never changes and is never published."""
    return str(connection.scalar(sa.select(crawls.c.began).order_by(crawls.c.id).limit(1)))


_IDS: sa.BindParameter[Any] = sa.bindparam("ids", expanding=True)
_SEEN = (
    sa.select(
        images.c.group_id,
        IS_PUBLIC.label("is_public"),
        sightings.c.gone.is_not(None).label("is_gone"),
        *images.c["id", "stored", "format", "width", "height", "model"],
        *repositories.c["fork", "stars"],
        SIGHTING_LICENCE.label("licence"),
        sources.c.location,
        *sightings.c["path", "url", "page_url", "commit", "page", "words", "checkout"],
        sa.func.substr(sa.cast(sightings.c.first_seen, sa.Text), 1, 10).label("day"),
        *groups.c["type", "confidence", "reviewed", "refuted"],
        readings.c.text,
    )
    .select_from(groups.join(images, images.c.group_id == groups.c.id).join(sightings).join(sources))
    .outerjoin(*WITH_REPOSITORY)
    .outerjoin(readings, readings.c.image_id == groups.c.id)
    .where(groups.c.id.in_(_IDS), groups.c.kept.is_not(False))
)
_Seen = NamedTuple("_Seen", [(name, Any) for name in _SEEN.selected_columns.keys()])  # type: ignore[misc]  # noqa: SIM118
"""Its fields are several times quicker to read than a row's."""


def candidates(connection: sa.Connection, group_ids: Sequence[str], policy: Policy) -> Iterator[Candidate | str]:
    """In order of id. A text is the reason why one cannot be exported."""
    rows: list[Any] = sorted(map(_Seen._make, connection.execute(_SEEN, {"ids": group_ids}).all()), key=itemgetter(0))
    for _, found in groupby(rows, itemgetter(0)):
        seen = list(found)
        allowed = [
            each for each in seen if each.stored and (each.is_public or policy.private or is_local(each.location))
        ]
        licensed = [each for each in allowed if is_licensed(each.licence, policy)] if policy.licences else allowed
        if licensed:
            yield REFUTED if seen[0].refuted else _candidate(licensed, seen, policy)
        else:
            yield WRONG_LICENCE if allowed else PRIVATE


def is_licensed(licence: str | None, policy: Policy) -> bool:
    return not policy.licences or _licence(licence).casefold() in policy.licences


def _licence(stored: str | None) -> str:
    return stored if stored and stored != "NOASSERTION" else UNKNOWN


def _merit(seen: Any) -> tuple[Any, ...]:
    """A link that anyone can follow, to the best copy, where it most likely began."""
    is_original = not seen.fork and not seen.page_url, seen.stars or 0
    return (
        not seen.is_public,
        seen.is_gone,
        seen.id != seen.group_id,
        *(-each for each in is_original),
        seen.url,
        seen.location,
    )


def _candidate(licensed: list[Any], seen: list[Any], policy: Policy) -> Candidate:
    best, *others = sorted(licensed, key=_merit) if len(licensed) > 1 else licensed
    repository, owner = _names_of(best)
    if not owner and has_document_name(best.path):
        owner = f"{best.location}/{best.path}"
    is_named = best.is_public or policy.private
    mirrors = [each.url for each in others if each.id == best.id and each.is_public and " " not in each.url]
    entry: Entry = {
        "id": best.id,
        "label": best.type,
        "split": "",
        "family": "",
        "owner": owner if is_named or not owner else _opaque(owner, policy.salt),
        "licence": _licence(best.licence),
        "url": best.url if is_named else "",
        "mirrors": " ".join([each for each in dict.fromkeys(mirrors) if each != best.url][:_MOST_MIRRORS])
        if others
        else "",
        "source": best.location if is_named else "",
        "commit": best.commit or "" if is_named else "",
        "path": best.path if is_named else "",
        "page": best.page or 0,
        "page_url": best.page_url or "" if is_named else "",
        "labelled_by": "person" if best.reviewed else "model",
        "confidence": round(best.confidence, 4),
        "model": best.model,
        "format": best.format,
        "width": best.width,
        "height": best.height,
        "first_seen": best.day,
    }
    unlisted = {"text": best.text or "", "caption": best.words}
    if not is_named:
        unlisted |= {"source": best.location.rstrip("/").rpartition("/")[2], "path": best.path}
    elsewhere = {_names_of(each)[1] for each in seen} - {owner, ""} if len(seen) > 1 else ()
    return Candidate(entry, best.group_id, repository, (owner, *sorted(elsewhere)), unlisted)


def _opaque(owner: str, salt: str) -> str:
    return f"local-{hashlib.blake2b(f'{salt} {owner}'.encode(), digest_size=8).hexdigest()}"


def _names_of(seen: Any) -> tuple[str, str]:
    return _names(seen.checkout or seen.location, bool(seen.checkout or seen.commit))


@lru_cache(4096)
def _names(location: str, is_repository: bool) -> tuple[str, str]:
    return short_name(location, is_repository), owner_of(location, is_repository)
