"""What every search back end offers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

Position = tuple[int, str]
"""A row of the catalog's log of changes."""
START: Position = (0, "")

Phrase = tuple[str, ...]
Term = tuple[Phrase, ...]
"""Matches where any of its phrases does."""


@dataclass(frozen=True)
class Document:
    """Words arrive split, folded and stemmed, so that back ends cannot disagree about them."""

    id: str
    type: str
    confidence: float
    names: list[str]
    folders: list[str]
    context: list[str]


@dataclass(frozen=True)
class Query:
    terms: tuple[Term, ...] = ()
    excluded: tuple[Term, ...] = ()
    types: tuple[str, ...] = ()


class SearchIndex(Protocol):
    def position(self) -> Position:
        """The last change that it has taken in."""

    def clear(self) -> None: ...

    def advance(self, old: Position, new: Position, ids: Collection[str], documents: Sequence[Document]) -> None:
        """Remove `ids` and add `documents` in one step, unless another process has moved on from `old`."""

    def search(self, query: Query, limit: int | None, offset: int = 0) -> list[tuple[str, float]]:
        """Ids and scores, best first."""

    def count(self, query: Query) -> int: ...

    def close(self) -> None: ...
