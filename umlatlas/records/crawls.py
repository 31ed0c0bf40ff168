"""What crawls, and the jobs that trail them, have done."""

from dataclasses import dataclass, field

from umlatlas.records.work import Failure


@dataclass(frozen=True)
class Stats:
    seen: int = 0
    kept: int = 0
    duplicates: int = 0
    rejected: int = 0
    failed: int = 0
    by_type: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Verified:
    """What a crawl made of a manifest."""

    collection: str
    listed: int
    verified: int
    gone: list[Failure]
    """Each has the picture's id as its `path`, and its link as its `source`."""


@dataclass(frozen=True)
class CrawlReport(Stats):
    """The counts cover the images that this crawl met, whether or not they were new."""

    downloaded: int = 0
    decoded: int = 0
    read: int = 0
    seconds: float = 0
    failures: list[Failure] = field(default_factory=list)
    failed_sources: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    interrupted: bool = False
    outcome: str = "done"
    """As in `Run`."""
    manifest: Verified | None = None


@dataclass(frozen=True)
class TriedSource:
    source: str
    kind: str
    state: str
    error: str | None
    notes: list[str]
    tried: str
    commit: str | None
    moved_to: str | None
    images: int
    diagrams: int
    github_id: int | None
    licence: str | None
    stars: int | None
    language: str | None
    topics: list[str]
    fork: bool | None
    private: bool | None


@dataclass(frozen=True)
class Run:
    id: int
    title: str
    schedule: str | None
    started: str
    seconds: float
    outcome: str
    """running, queued, done, count reached, out of time, out of disk, interrupted, killed, or an error."""
    visited: int
    new: int
    gone: int
    failed: int


@dataclass(frozen=True)
class Schedule:
    name: str
    cron: str
    timezone: str
    sources: list[str]
    due: str
    last_run: Run | None


@dataclass(frozen=True)
class Read:
    read: int
    failures: list[Failure]
    models: int = 0


@dataclass(frozen=True)
class Reclassified:
    model: str
    judged: int
    changed: int
    without_pixels: int
    """Rejects that keep an older model's verdict, because their pixels were not stored."""
    failures: list[Failure]
    refetched: int = 0
