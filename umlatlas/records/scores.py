"""How good a classifier is."""

from dataclasses import dataclass

from umlatlas.records.work import Failure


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
class Rebuilt:
    pictures: int
    gone: list[Failure]
