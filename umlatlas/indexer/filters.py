"""A search as people type it, made into a `Query`."""

import os
import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace
from datetime import UTC, date, datetime
from typing import TypedDict

from umlatlas.catalog.origins import short_name
from umlatlas.errors import UsageError
from umlatlas.indexer.documents import SIZES
from umlatlas.indexer.interface import Query
from umlatlas.indexer.words import parse_query
from umlatlas.labels import GROUPS, LABELS, label_spelling, meant_label

Values = str | int | Iterable[str | int] | None
_MOST_VALUES, _LONGEST_VALUE = 200, 4096
PERMISSIVE = (
    *("0BSD", "AFL-3.0", "Apache-2.0", "BlueOak-1.0.0", "BSD-2-Clause", "BSD-2-Clause-Patent", "BSD-3-Clause"),
    *("BSD-3-Clause-Clear", "BSL-1.0", "CC-BY-4.0", "CC0-1.0", "ECL-2.0", "ISC", "MIT", "MIT-0", "MulanPSL-2.0"),
    *("NCSA", "PostgreSQL", "Unlicense", "UPL-1.0", "WTFPL", "Zlib"),
)
"""Those that ask for no more than credit and their notice."""
_LICENCE_GROUPS = {"permissive": [name.casefold() for name in PERMISSIVE]}


class Filters(TypedDict, total=False):
    """A hit has one of the values given for each."""

    type: Values
    licence: Values
    source: Values
    owner: Values
    language: Values
    size: Values
    year: Values
    reviewed: bool | None
    min_confidence: float | None
    since: str | date | None
    before: str | date | None
    public: bool


def query_for(text: str, filters: Filters, types_in_use: Callable[[], Collection[str]]) -> Query:
    if unknown := set(filters) - Filters.__optional_keys__:
        raise TypeError(
            f"A search has no filter {min(unknown)}. The filters are: {', '.join(Filters.__annotations__)}."
        )
    if not 0 <= (min_confidence := filters.get("min_confidence") or 0) <= 1:
        raise UsageError(f"A confidence lies between 0 and 1, unlike {min_confidence}.")
    if wrong := set(sizes := _values(filters.get("size"))) - set(SIZES):
        raise UsageError(f"The sizes are {', '.join(SIZES)}; not {min(wrong)}.")
    reviewed = filters.get("reviewed")
    among = {
        "type": _types(_values(filters.get("type")), types_in_use),
        "licence": [each for name in _values(filters.get("licence")) for each in _LICENCE_GROUPS.get(name, [name])],
        "source": [name for typed in _values(filters.get("source"), split=False) for name in _source_names(typed)],
        "owner": _values(filters.get("owner")),
        "language": _values(filters.get("language")),
        "size": sizes,
        "year": _values(filters.get("year")),
        "review": [] if reviewed is None else ["reviewed" if reviewed else "unreviewed"],
    }
    return replace(
        parse_query(text),
        among={facet: tuple(values) for facet, values in among.items() if values},
        min_confidence=min_confidence,
        since=_seconds(filters.get("since")),
        before=_seconds(filters.get("before")),
        public=filters.get("public", False),
    )


def _values(given: Values, split: bool = True) -> list[str]:
    texts = map(str, [given] if isinstance(given, str | int) else given or ())
    values = [value.strip().casefold() for text in texts for value in (text.split(",") if split else [text])]
    if len(values) > _MOST_VALUES:
        raise UsageError(f"A filter may have at most {_MOST_VALUES} values. Search in several rounds.")
    if any(len(value) > _LONGEST_VALUE or re.search("[\0\ud800-\udfff]", value) for value in values):
        raise UsageError(f"A filter's value is UTF-8 text of up to {_LONGEST_VALUE:,} characters. Retype it.")
    return list(filter(None, values))


def _types(typed: list[str], types_in_use: Callable[[], Collection[str]]) -> list[str]:
    known = dict.fromkeys((*LABELS, *GROUPS))
    if any(label_spelling(name) not in known for name in typed):  # a model of the user's own may know more
        known |= dict.fromkeys(types_in_use())
    return [each for name in typed for label in [meant_label(name, known)] for each in GROUPS.get(label, [label])]


def _source_names(typed: str) -> set[str]:
    """It may be given as its facet shows it, or as it was crawled."""
    if "://" not in typed:
        return {typed.rstrip("/"), typed.removeprefix("www.").rstrip("/"), os.path.abspath(typed).casefold()}  # noqa: PTH100
    is_a_forge = re.match(r"\w+://(www\.)?(github\.com|gitlab\.com|codeberg\.org|bitbucket\.org)/.", typed)
    try:
        return {short_name(typed, is_repository=True), *[short_name(typed, is_repository=False)] * (not is_a_forge)}
    except ValueError:
        raise UsageError(f"{typed!r} is no address. Give a source as owner/name, a host or a folder.") from None


def _seconds(typed: str | date | None) -> int | None:
    if not typed:
        return None
    try:
        time = datetime.fromisoformat(str(typed).strip())
        return int((time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp())
    except (ValueError, OverflowError):
        raise UsageError(f"A date is written as 2026-03-31, unlike {typed!r}.") from None
