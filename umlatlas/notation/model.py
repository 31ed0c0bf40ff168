"""What a diagram says, whatever drew it. Positions are pixels of the picture, from its top left corner."""

from dataclasses import dataclass, field
from typing import Literal

Point = tuple[float, float]

ClassKind = Literal["class", "interface", "enum"]
RelationKind = Literal["association", "aggregation", "composition", "generalization", "realization", "dependency"]
Visibility = Literal["public", "private", "protected", "package"]
ActorKind = Literal["actor", "agent", "role"]
ElementKind = Literal["goal", "quality", "task", "resource"]
LinkKind = Literal[
    "dependency", "and", "or", "contribution", "qualification", "needed_by", "is_a", "participates_in"
]  # fmt: skip


@dataclass(frozen=True)
class Box:
    x: float
    y: float
    width: float
    height: float


@dataclass
class Member:
    """An attribute, an enum's literal or, if it has `parameters`, an operation."""

    name: str
    visibility: Visibility | None = None
    type: str | None = None
    parameters: str | None = None
    default: str | None = None
    confidence: float = 1.0
    multiplicity: str | None = None
    static: bool = False
    abstract: bool = False


@dataclass
class Class:
    name: str
    kind: ClassKind = "class"
    attributes: list[Member] = field(default_factory=list)
    operations: list[Member] = field(default_factory=list)
    abstract: bool = False
    stereotypes: list[str] = field(default_factory=list)
    box: Box | None = None
    confidence: float = 1.0


@dataclass
class Relation:
    """`source` names the child, the whole or the client. A `directed` association points at its target."""

    kind: RelationKind
    source: str
    target: str
    source_multiplicity: str | None = None
    target_multiplicity: str | None = None
    source_role: str | None = None
    target_role: str | None = None
    label: str | None = None
    directed: bool = False
    points: list[Point] = field(default_factory=list)
    confidence: float = 1.0


@dataclass
class ClassModel:
    """No two classes have one name."""

    classes: list[Class]
    relations: list[Relation]


@dataclass
class Actor:
    id: str
    name: str
    kind: ActorKind = "actor"
    box: Box | None = None
    boundary: Box | None = None
    confidence: float = 1.0


@dataclass
class Element:
    id: str
    name: str
    kind: ElementKind
    actor: str | None = None
    box: Box | None = None
    confidence: float = 1.0


@dataclass
class Link:
    """From id to id. A dependency is two links, depender to dependum to dependee; a refinement starts at the child."""

    kind: LinkKind
    source: str
    target: str
    label: str | None = None
    points: list[Point] = field(default_factory=list)
    confidence: float = 1.0


@dataclass
class GoalModel:
    actors: list[Actor]
    elements: list[Element]
    links: list[Link]


Model = ClassModel | GoalModel
