"""A row of the tables: one job, and how each interface is asked for it.

In a command or a request, `{name}` stands for that attribute of the inputs.
"""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any


@dataclass(frozen=True)
class Request:
    line: str
    """Such as `GET /api/search?q={words}`."""
    json: dict[str, Any] | None = None
    form: dict[str, Any] | None = None
    files: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Row:
    name: str
    cli: str | None = None
    python: Callable[[Any, Any], object] | None = None
    """Takes the atlas and the inputs."""
    api: Request | str | None = None
    page: Request | str | None = None
    before: Callable[[Any], object] = lambda _: None
    """Takes the inputs before each turn, off the clock."""

    @property
    def ways(self) -> dict[str, Any]:
        given = {"CLI": self.cli, "Python": self.python, "API": self.api, "page": self.page}
        as_request = {way: Request(given[way]) for way in ("API", "page") if isinstance(given[way], str)}
        return {way: call for way, call in (given | as_request).items() if call}

    def only(self, ways: list[str] | None) -> "Row":
        return replace(self, **{way.lower(): None for way in self.ways if ways and way not in ways})


@dataclass(frozen=True)
class Table:
    title: str
    inputs: type
    rows: tuple[Row, ...]
    in_milliseconds: bool = False
