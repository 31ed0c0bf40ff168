"""What every search back end offers."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, Protocol

Position = tuple[int, str]
"""A row of the catalog's log of changes."""
START: Position = (0, "")

Phrase = tuple[str, ...]
Term = tuple[Phrase, ...]
"""Matches where any of its phrases does."""

FIELDS = ("names", "folders", "context", "text")
FACETS = ("type", "licence", "source", "owner", "language", "size", "year", "review")
MOST_FACET_VALUES = 25
MOST_SIMILAR = 500
ROLES = ("class", "extends")


class Structure(NamedTuple):
    """Of a class model. Names arrive folded by `name_key`."""

    names: Mapping[str, list[str]]
    """For each of ROLES."""
    classes: int


class Named(NamedTuple):
    role: str
    name: str
    is_wanted: bool


class Counted(NamedTuple):
    """A number of classes, both ends included."""

    least: int
    most: int
    is_wanted: bool


@dataclass(frozen=True)
class Document:
    """Words arrive split and folded by `words_of`, so that back ends cannot disagree about them."""

    id: str
    audience: Literal["all", "owner", "public"]
    """A diagram with both private and public sightings has two documents, and a query sees one of them."""
    confidence: float
    first_seen: int
    """In seconds since 1970."""
    words: Mapping[str, list[str]]
    """For each of FIELDS."""
    facets: Mapping[str, list[str]]
    """For each of FACETS."""
    vector: bytes | None
    """Signed bytes, compared by cosine."""
    structure: Structure | None = None


@dataclass(frozen=True)
class Query:
    """Without `like`, hits come by relevance, or by confidence where there are no terms; ties go by id."""

    terms: tuple[Term, ...] = ()
    excluded: tuple[Term, ...] = ()
    among: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """For some facets, the values of which a hit has at least one."""
    structure: tuple[Named | Counted, ...] = ()
    """Filters too. A document without a structure has no name and no number."""
    min_confidence: float = 0
    since: int | None = None
    before: int | None = None
    like: bytes | None = None
    """The hits are then the MOST_SIMILAR nearest of those that match, nearest first, and their score is the cosine."""
    public: bool = False
    spared: frozenset[Term] = frozenset()
    """Terms of which a hit need have only `least_spared`."""
    spellings: tuple[str, ...] = field(default=(), compare=False)
    """Each term before stemming, or "" if it was quoted. For `forgiving`; back ends ignore it."""

    @property
    def least_spared(self) -> int:
        return (len(self.spared) + 1) // 2


@dataclass(frozen=True)
class Found:
    hits: list[tuple[str, float]]
    """Ids and scores, best first."""
    total: int
    facets: dict[str, dict[str, int]]
    """The commonest values of each facet, commonest first, counted as if that facet's own filter were not set."""


class SearchIndex(Protocol):
    def position(self) -> Position:
        """The last change that it has taken in."""

    def advance(self, old: Position, new: Position, ids: Collection[str], documents: Sequence[Document]) -> None:
        """Remove the documents of `ids` and add `documents`, unless another process has moved on from `old`."""

    def rebuilding(self) -> AbstractContextManager["SearchIndex"]:
        """An empty index to fill, which replaces this one without a gap if the block ends well."""

    def purge(self) -> None:
        """Leave nothing of removed documents on this machine's disk."""

    def search(self, query: Query, limit: int, offset: int = 0, with_facets: bool = False) -> Found: ...

    def scan(self, query: Query) -> Iterator[tuple[str, float]]:
        """Every hit, in order."""

    def close(self) -> None: ...
