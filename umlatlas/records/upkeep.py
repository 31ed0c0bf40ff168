"""The state of an atlas, and of its backup."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Health:
    last_good_crawl: str | None
    unread: int
    unindexed: int | None
    """None while the index is down."""


@dataclass(frozen=True)
class Finding:
    status: Literal["fault", "pending", "note", "repaired"]
    """Pending work is owed by design, as after an interruption."""
    kind: str
    subject: str
    """An image's id, a path or a column; empty where there is only a count."""
    count: int
    problem: str
    remedy: str


@dataclass(frozen=True)
class Checked:
    images: int
    findings: list[Finding]

    @property
    def faults(self) -> list[Finding]:
        return [each for each in self.findings if each.status == "fault"]


@dataclass(frozen=True)
class BackedUp:
    folder: str
    files: int
    copied: int
    dropped: int
    """Files of images that have been removed since the former backup."""
    lost: list[str]
    """Images whose files neither the atlas nor the former backup has whole."""
