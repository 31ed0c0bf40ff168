"""What an atlas answers with. `dataclasses.asdict` of any of these is what `--json` prints."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from os import PathLike
from os.path import lexists
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    import pandas

StrPath = str | PathLike[str]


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
class Failure:
    path: str
    error: str
    source: str | None = None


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
class Read:
    read: int
    failures: list[Failure]
    models: int = 0


@dataclass(frozen=True)
class Correction:
    rater: str | None
    """None for the public."""
    given: str


@dataclass(frozen=True)
class Health:
    last_good_crawl: str | None
    unread: int
    unindexed: int | None
    """None while the index is down."""


@dataclass(frozen=True)
class Stats:
    seen: int = 0
    kept: int = 0
    duplicates: int = 0
    rejected: int = 0
    failed: int = 0
    by_type: dict[str, int] = field(default_factory=dict)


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
class Reclassified:
    model: str
    judged: int
    changed: int
    without_pixels: int
    """Rejects that keep an older model's verdict, because their pixels were not stored."""
    failures: list[Failure]
    refetched: int = 0


@dataclass(frozen=True)
class Rebuilt:
    pictures: int
    gone: list[Failure]


@dataclass(frozen=True)
class Estimate:
    """With its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class TypeScore:
    pictures: int
    precision: Estimate
    recall: Estimate
    f1: Estimate


@dataclass(frozen=True)
class Evaluation:
    pictures: int
    figures: dict[str, Estimate]
    by_type: dict[str, TypeScore]
    failures: list[Failure]


@dataclass(frozen=True)
class Trained:
    model: str
    labels: list[str]
    pictures: int
    validation: Evaluation | None
    failures: list[Failure]


@dataclass(frozen=True)
class ToReview:
    id: str
    suggestion: str | None
    """The model's verdict; None in a blind sample."""
    probabilities: dict[str, float]
    labels: dict[str, str]
    """By rater, for a disagreement."""


@dataclass(frozen=True)
class Queue:
    pictures: list[ToReview]
    left: int


@dataclass(frozen=True)
class Labelled:
    batch: str
    """What `undo` takes."""
    labels: int


@dataclass(frozen=True)
class Imported(Labelled):
    unchanged: int
    disputed: int
    unknown: list[Failure]


@dataclass(frozen=True)
class Sample:
    name: str
    size: int
    seed: int
    suggests: bool
    unlabelled: bool
    """It was drawn from the pictures that had no label, and describes only those."""
    drawn: str
    strata: dict[str, int]
    """How many pictures the atlas had in each."""
    raters: dict[str, int]
    """How many each has labelled."""


@dataclass(frozen=True)
class Agreement:
    method: str
    raters: list[str]
    pictures: int
    observed: float
    kappa: Estimate | None


@dataclass(frozen=True)
class Disagreement:
    id: str
    labels: dict[str, str]
    standing: str | None
    settled: bool


@dataclass(frozen=True)
class Stratum:
    population: int
    labelled: int
    hits: int
    share: Estimate | None


@dataclass(frozen=True)
class ReviewReport:
    sample: str | None
    labelled: int
    agreement: Agreement | None
    disagreements: list[Disagreement]
    precision: Estimate | None = None
    """The share of kept pictures that are of some kept type."""
    type_precision: Estimate | None = None
    """The share that are of the very type that the model gave."""
    recall: Estimate | None = None
    by_type: dict[str, Stratum] = field(default_factory=dict)
    """A hit has the type that the model gave."""
    missed: dict[str, Stratum] = field(default_factory=dict)
    """A hit is a reject that should have been kept."""
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class SavedCollection:
    name: str
    search: str | None
    """As it would be typed; None for one of single diagrams."""
    manifest: str | None
    added: int
    excluded: int
    saved: str


@dataclass(frozen=True)
class Removed:
    key: str
    images: int
    sightings: int
    labels: int
    sources: int


@dataclass(frozen=True)
class Removal:
    key: str
    reason: str
    removed: str


@dataclass(frozen=True)
class Step:
    reason: str
    lost: int
    left: int


@dataclass(frozen=True)
class Exported:
    folder: str
    format: str
    exported: int
    manifest: str
    """The SHA-256 of manifest.csv, which names this very data set."""
    splits: dict[str, dict[str, int]]
    """The number of each type in each split."""
    steps: list[Step]
    notes: list[str]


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
