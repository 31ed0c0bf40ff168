"""Pictures, where they were seen, and what searches find."""

import re
from dataclasses import dataclass, field, fields
from os.path import lexists
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Verdict:
    type: str
    confidence: float
    probabilities: dict[str, float]
    model: str


@dataclass(frozen=True)
class Classified:
    path: str
    type: str
    confidence: float
    is_uml: bool


@dataclass(frozen=True)
class Sighting:
    image_id: str
    source: str
    path: str
    url: str
    page_url: str | None
    commit: str | None
    page: int | None
    words: str
    first_seen: str
    last_seen: str
    gone: bool
    licence: str | None
    stars: int | None
    language: str | None
    topics: list[str]
    fork: bool | None
    private: bool | None
    public: bool
    """Whether anyone could have seen it there."""


@dataclass(frozen=True)
class Diagram:
    """A picture, shown by its best copy, with the sightings of every copy."""

    id: str
    type: str
    confidence: float
    reviewed: bool
    kept: bool
    format: str
    width: int
    height: int
    file: str | None
    phash: str | None
    model: str
    probabilities: dict[str, float]
    text: str | None
    """None until it has been read."""
    summary: str | None
    """Alt text from its model or a person's description; None while it has neither."""
    copies: list[str]
    sighting_count: int
    sightings: list[Sighting]


@dataclass(frozen=True)
class Hit(Diagram):
    score: float


UNMODELLED = "No model has been read yet for {:,} of the diagrams. `umlatlas read --models` reads them."


@dataclass(frozen=True)
class Results:
    hits: list[Hit]
    total: int
    facets: dict[str, dict[str, int]] = field(default_factory=dict)
    forgiven: bool = False
    """Nothing had exactly those words, so these hits allow for a slip or a missing word."""
    unmodelled: int = 0
    """For a search by structure: the class diagrams whose models have not been read."""

    def to_frame(self) -> "pandas.DataFrame":
        """A row for each hit, indexed by id, with the source, path, link and licence of its first sighting."""
        import pandas

        own = [each.name for each in fields(Hit) if each.name != "sightings"]
        seen = ["source", "path", "url", "licence"]
        rows = [
            [*(getattr(hit, name) for name in own), *(getattr(hit.sightings[0], name) for name in seen)]
            for hit in self.hits
        ]
        return pandas.DataFrame(rows, columns=[*own, *seen]).set_index("id")


class ImageId(str):
    """An id that is never taken for the name of a file."""


def is_an_id(typed: str) -> bool:
    return isinstance(typed, ImageId) or (re.fullmatch("[0-9a-fA-F]{4,64}", typed) is not None and not lexists(typed))


@dataclass(frozen=True)
class Correction:
    rater: str | None
    """None for the public."""
    given: str
