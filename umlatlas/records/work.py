"""What any job takes and reports."""

from collections.abc import Callable
from dataclasses import dataclass
from os import PathLike

StrPath = str | PathLike[str]


@dataclass(frozen=True)
class Failure:
    path: str
    error: str
    source: str | None = None


@dataclass
class Progress:
    found: int = 0
    done: int = 0
    downloaded: int = 0
    decoded: int = 0
    sources: int = 0
    sources_done: int = 0
    step: str = ""
    """Set while a job is on something other than its main work."""


OnProgress = Callable[[Progress], None]


def unwatched(_: Progress) -> None:
    """The default for `on_progress`."""
