"""What the generator asks of a renderer."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

from PIL import Image

from .words import Words

LONGEST_SIDE = 1400


@dataclass(frozen=True)
class Order:
    label: str
    words: Words


@dataclass(frozen=True)
class Picture:
    label: str
    image: Image.Image
    geometry: dict[str, object] | None = None


class Tool(ABC):
    share: float
    labels: frozenset[str]
    batch_size = 1
    complaint = ""

    @abstractmethod
    def render(self, orders: list[Order]) -> Iterator[Picture]:
        """A picture for each order, less any that the tool rejects; `complaint` then says why."""
