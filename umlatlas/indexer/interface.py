"""What every search back end offers."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Protocol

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
    def is_filled(self) -> bool:
        """False until `mark_filled` says that every diagram is in the index or on its way there."""

    def mark_filled(self) -> None: ...

    def clear(self) -> None: ...

    def replace(self, ids: Collection[str], documents: Sequence[Document]) -> None:
        """Remove `ids`, then add `documents`, in one step."""

    def search(self, query: Query, limit: int | None, offset: int = 0) -> list[tuple[str, float]]:
        """Ids and scores, best first."""

    def count(self, query: Query) -> int: ...

    def close(self) -> None: ...
