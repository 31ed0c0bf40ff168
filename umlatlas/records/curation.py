"""Review, collections, removals and exports."""

from dataclasses import dataclass, field

from umlatlas.records.scores import Estimate
from umlatlas.records.work import Failure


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
