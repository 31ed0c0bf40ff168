"""A search in a form that can be saved, described and run again."""

import shlex
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from os.path import abspath, lexists
from pathlib import Path
from typing import Any, cast

from umlatlas.catalog.diagrams import load_diagram
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.origins import is_local
from umlatlas.indexer.filters import Filters
from umlatlas.indexer.finder import Finder
from umlatlas.indexer.interface import Query
from umlatlas.indexer.words import parse_query
from umlatlas.pipelines.pictures import Pictures
from umlatlas.records import StrPath, is_an_id


@dataclass(frozen=True)
class Search:
    text: str = ""
    filters: dict[str, Any] = field(default_factory=dict)
    like: str | None = None
    """The example's id, or PICTURE for a file."""
    vector: str | None = None
    """The example's descriptor, in hex."""

    def __bool__(self) -> bool:
        return bool(self.text or self.filters or self.vector)

    def anchored(self) -> "Search":
        """So that it finds the same from any working folder."""
        sources = [abspath(each) if lexists(each) else each for each in self.filters.get("source", ())]  # noqa: PTH100
        return replace(self, filters=self.filters | {"source": sources}) if sources else self

    def typed(self, private: bool = True) -> str:
        """As on the command line. Without `private`, it names no local folder."""
        filters = dict(self.filters)
        if not private and "source" in filters:
            filters["source"] = list({"FOLDER" if _is_local(each) else each: None for each in filters["source"]})
        if filters.get("reviewed") is False:
            filters["unreviewed"] = True
        words = [*["--"] * self.text.startswith("-"), self.text] if self.text else []
        return shlex.join([*flags({"like": self.like, **filters}), *words])


def _is_local(source: str) -> bool:
    return is_local(source) or lexists(source)


def flags(options: dict[str, Any]) -> Iterator[str]:
    for name, given in options.items():
        for value in given if isinstance(given, list) else [given]:
            if value is not None and value is not False:
                yield from (f"--{name.replace('_', '-')}", *[str(value)] * (value is not True))


class Searcher:
    def __init__(self, catalog: Catalog, finder: Finder, pictures: Pictures, refresh: Callable[[], None]) -> None:
        self._catalog, self.finder, self._pictures, self._refresh = catalog, finder, pictures, refresh

    def search_for(self, text: str, like: StrPath | bytes | None, filters: Filters) -> Search:
        given: Any = {name: _storable(name, value) for name, value in sorted(filters.items())}
        self.finder.query(text, None, given)  # a wrong filter is refused before anything is saved or decoded
        given = {name: value for name, value in given.items() if value or (name, value) == ("reviewed", False)}
        if like is None:
            return Search(text, given)
        if isinstance(like, str) and is_an_id(like):
            with self._catalog.reading() as connection:
                example = load_diagram(connection, self._catalog.files, like, filters.get("public", False))
            return Search(text, given, example.id, self._pictures.vector(example).hex())
        vector = self._pictures.vector(like if isinstance(like, bytes) else Path(like).expanduser())
        return Search(text, given, "PICTURE", vector.hex())

    def query(self, search: Search) -> Query:
        like = bytes.fromhex(search.vector) if search.vector else None
        query = self.finder.query(search.text, like, cast(Filters, search.filters))
        if like:
            self._pictures.describe_lacking()
        self._refresh()
        return query

    def unmodelled(self, search: Search) -> int:
        return self.finder.unmodelled(self.query(search)) if parse_query(search.text).structure else 0

    def count(self, search: Search) -> int:
        """Of `ids`, which forgives no slip."""
        found = self.finder.page(self.query(search), 0, 0, with_facets=False)
        return 0 if found.forgiven else found.total

    def ids(self, search: Search) -> Iterator[str]:
        return self.finder.every_id(self.query(search))


def _storable(name: str, value: Any) -> Any:
    if value is None or name in ("reviewed", "public", "min_confidence"):
        return value
    if name in ("since", "before"):
        return value.isoformat() if isinstance(value, date) else value
    return [str(each) for each in ([value] if isinstance(value, str | int) else value)]
