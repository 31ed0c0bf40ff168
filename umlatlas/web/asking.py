"""A search as a URL's query."""

from datetime import date
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict, Field, model_validator

from umlatlas.web.limits import MOST_FILTER_VALUES, MOST_HITS

PAGE_SIZE = 24
Values = Annotated[list[str], Field(max_length=MOST_FILTER_VALUES)]
Offset = Annotated[int, Field(ge=0, le=10**9)]


class FromAForm(BaseModel):
    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form sends its empty fields too."""
        return {
            name: [each for each in value if each != ""] if isinstance(value, list) else value
            for name, value in given.items()
            if value != ""
        }


class Search(FromAForm):
    q: str = Field(
        default="",
        description='Words, "quoted phrases", -unwanted words, class:Order, extends:Observer and classes:5..10.',
    )
    like: str | None = Field(default=None, max_length=64, description="A diagram's id: the most similar come first.")
    upload: str | None = Field(
        default=None, description="In place of `like`, a picture that was dropped on the search page."
    )
    type: Values = Field(default=[], description="A type, or structure, behaviour or interaction.")
    licence: Values = Field(default=[], description="An SPDX identifier, or `permissive`.")
    source: Values = Field(default=[], description="A repository, site or folder.")
    owner: Values = Field(default=[], description="The owner of a repository.")
    language: Values = Field(default=[], description="A repository's main programming language.")
    size: Values = Field(default=[], description="small, medium or large.")
    year: Values = Field(default=[], description="The year in which the diagram was first seen.")
    review: list[Literal["reviewed", "unreviewed"]] = Field(default=[], description="Whether a person gave the type.")
    min_confidence: float = Field(default=0, ge=0, le=1, description="The least confidence in the type.")
    since: date | None = Field(default=None, description="First seen on or after this day.")
    before: date | None = Field(default=None, description="First seen before this day.")
    offset: Offset = Field(default=0, description="Hits to pass over first.")
    limit: int = Field(default=PAGE_SIZE, ge=1, le=MOST_HITS)

    def filters(self) -> dict[str, Any]:
        """As `Atlas.search` takes them."""
        same = {"type", "licence", "source", "owner", "language", "size", "year", "min_confidence", "since", "before"}
        reviewed = "reviewed" in self.review if len(set(self.review)) == 1 else None
        return {name: getattr(self, name) for name in same} | {"reviewed": reviewed}

    def pairs(self, **changes: Any) -> list[tuple[str, Any]]:
        """The query of this search's first page, with `changes`."""
        fields = self.model_dump(exclude_defaults=True, exclude={"offset"}) | changes
        lists = ((name, value if isinstance(value, list) else [value]) for name, value in fields.items() if value)
        return [(name, value) for name, values in lists for value in values]

    def url(self, **changes: Any) -> str:
        return f"/?{urlencode(self.pairs(**changes))}".rstrip("?")


class ApiSearch(Search):
    model_config = ConfigDict(extra="forbid")  # a misspelt filter must not pass for no filter

    limit: int = Field(default=20, ge=0, le=MOST_HITS, description=f"The most hits to give, up to {MOST_HITS}.")
    facets: bool = Field(default=True, description="Whether to count the values of each filter.")
