"""The one source of randomness for a picture."""

import random
from typing import TypeVar

T = TypeVar("T")


class Dice(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, *options: T) -> T:
        return self.choice(options)

    def weighted(self, weights: dict[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def some(self, probabilities: dict[T, float]) -> list[T]:
        return [option for option, probability in probabilities.items() if self.chance(probability)]

    def maybe(self, probability: float, text: str) -> str:
        return text if self.chance(probability) else ""

    def count(self, least: int, most: int) -> int:
        """A number in the range, usually small but with a long tail, as the sizes of real diagrams are."""
        if self.chance(0.25):
            return self.randint(least, most)
        return round(self.triangular(least - 0.49, most + 0.49, least + (most - least) / 4))
