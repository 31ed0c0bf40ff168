"""Batches of one shape each. A training batch depends only on the seed and its step, so a run resumes exactly."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator, default_rng
from PIL import Image
from torch import Tensor

from umlatlas.classifier.training.augment import affine, fragment, restyled
from umlatlas.classifier.training.examples import Example
from umlatlas.classifier.training.pages import read_page, read_small_page
from umlatlas.classifier.training.recipe import Recipe
from umlatlas.classifier.view import ASPECTS, view
from umlatlas.imaging.picture import Grey

NO_LABEL = -100
Batch = tuple[list[Tensor], Tensor]
"""The student's input, then each teacher's; and the labels."""

_AUGMENTS = {"restyle": restyled, "affine": affine}
_AUTHOR_DAMPING, _LABEL_POWER = 0.5, 0.6
_FRAGMENT_SHARE = 0.25
_UNLABELLED_SHARE = 0.35


class Views:
    """Network input made from the page files."""

    def __init__(self, pages: Mapping[Path, Path], recipe: Recipe) -> None:
        self._pages, self._recipe = pages, recipe

    def aspect(self, example: Example) -> float:
        with Image.open(self._pages[example.path]) as page:
            return page.width / page.height

    def plain(self, examples: Sequence[Example], side: int) -> Tensor:
        return self.copy(examples, side, 0)

    def copy(self, examples: Sequence[Example], side: int, number: int) -> Tensor:
        """Copy 0 is the picture itself; each later one is always augmented in the same way."""
        pages = (self._copy_of(each, number) for each in examples)
        return _stacked([view(page, side, self._recipe.view) for page in pages])

    def varied(
        self, examples: Sequence[Example], sides: Sequence[int], aspect: float, rng: Generator, fragments: int
    ) -> list[Tensor]:
        """A tensor for each side. The first few pictures are cut down to fragments."""
        recipe = self._recipe
        if recipe.copies:
            pages = [self._copy_of(each, int(rng.integers(recipe.copies))) for each in examples]
        else:
            pages = [_AUGMENTS[recipe.augment](self._page(each), rng) for each in examples]
        pages[:fragments] = [fragment(page, rng) for page in pages[:fragments]]
        shaded = list(zip(pages, rng.uniform(0.55, 1.05, len(pages)), strict=True))
        at_side = {
            side: _stacked([view(page, side, recipe.view, aspect, gamma) for page, gamma in shaded])
            for side in set(sides)
        }
        return [at_side[side] for side in sides]

    def _copy_of(self, example: Example, number: int) -> Grey:
        page, content = self._page(example), int(self._pages[example.path].stem, 16)
        return _AUGMENTS[self._recipe.augment](page, default_rng([content, number])) if number else page

    def _page(self, example: Example) -> Grey:
        file = self._pages[example.path]
        return read_small_page(file, 2 * self._recipe.sides[0]) if self._recipe.view == "square" else read_page(file)


class Features(Views):
    """What the frozen layers make of each fixed copy, worked out once however many epochs and folds follow."""

    def __init__(self, pages: Mapping[Path, Path], recipe: Recipe, trunk: torch.nn.Module) -> None:
        super().__init__(pages, recipe)
        self._trunk = trunk
        self._known: dict[tuple[Path, int], Tensor] = {}

    def plain(self, examples: Sequence[Example], side: int) -> Tensor:
        return self._features([(each, 0) for each in examples], side)

    def varied(
        self, examples: Sequence[Example], sides: Sequence[int], aspect: float, rng: Generator, fragments: int
    ) -> list[Tensor]:
        numbers = rng.integers(self._recipe.copies or 1, size=len(examples))
        return [self._features(list(zip(examples, map(int, numbers), strict=True)), sides[0])]

    def _features(self, copies: list[tuple[Example, int]], side: int) -> Tensor:
        if new := [(each, number) for each, number in copies if (each.path, number) not in self._known]:
            features = self._trunk(torch.cat([self.copy([each], side, number) for each, number in new]))
            self._known |= {(each.path, number): row for (each, number), row in zip(new, features, strict=True)}
        return torch.stack([self._known[each.path, number] for each, number in copies]).float()


class TrainingBatches(torch.utils.data.Dataset[Batch]):
    def __init__(
        self, examples: list[Example], labels: Sequence[str], views: Views, recipe: Recipe, teacher_sides: Sequence[int]
    ) -> None:
        self._examples, self._views, self._recipe, self._teacher_sides = examples, views, recipe, teacher_sides
        self._targets = targets_of(examples, labels)
        weights = _balanced(examples) if recipe.balance else np.ones(len(examples))
        # A picture turns up mostly in batches of its own shape, and now and then in a neighbouring one.
        own = np.log([views.aspect(each) if recipe.view == "ink" else 1 for each in examples]).clip(-0.9, 1.2)
        fits = np.exp(-(((own - np.log(ASPECTS)[:, None]) / 0.3) ** 2))
        self._cumulative_odds = (weights * fits / fits.sum(0)).cumsum(1)

    def __getitem__(self, step: int) -> Batch:
        rng, totals = default_rng([self._recipe.seed, step]), self._cumulative_odds[:, -1]
        shape = rng.choice(len(ASPECTS), p=totals / totals.sum())
        chosen = self._cumulative_odds[shape].searchsorted(rng.uniform(0, totals[shape], self._recipe.batch))
        sides = [int(rng.choice(self._recipe.sides)), *self._teacher_sides]
        examples, targets = [self._examples[at] for at in chosen], self._targets[chosen]
        fragments = int(_FRAGMENT_SHARE * len(chosen)) if self._teacher_sides else 0
        targets[:fragments] = NO_LABEL  # the teachers say what a fragment is
        return self._views.varied(examples, sides, float(ASPECTS[shape]), rng, fragments), targets


class PlainBatches(torch.utils.data.Dataset[tuple[Tensor, Tensor]]):
    """Each picture once, as inference sees it, with its place in `examples`."""

    def __init__(self, examples: list[Example], views: Views, side: int) -> None:
        self._examples, self._views, self._side = examples, views, side
        shapes = np.array([np.abs(np.log(ASPECTS / views.aspect(each))).argmin() for each in examples])
        alike = (np.flatnonzero(shapes == shape) for shape in np.unique(shapes))
        self._parts = [same[start : start + 8] for same in alike for start in range(0, len(same), 8)]

    def __len__(self) -> int:
        return len(self._parts)

    def __getitem__(self, number: int) -> tuple[Tensor, Tensor]:
        places = self._parts[number]
        return self._views.plain([self._examples[at] for at in places], self._side), torch.from_numpy(places)


def targets_of(examples: Sequence[Example], labels: Sequence[str]) -> Tensor:
    return torch.tensor([labels.index(each.label) if each.label else NO_LABEL for each in examples], dtype=torch.long)


def _balanced(examples: list[Example]) -> np.ndarray:
    """A prolific author counts for less than their numbers, and a scarce label for more."""
    by_author = Counter((each.label, each.author) for each in examples)
    weights = np.array([by_author[each.label, each.author] ** -_AUTHOR_DAMPING for each in examples])
    names, label_of = np.unique([each.label for each in examples], return_inverse=True)
    effective = np.bincount(label_of, weights)
    shares = effective**_LABEL_POWER
    if names[0] == "":
        shares[0] = shares[1:].sum() * _UNLABELLED_SHARE / (1 - _UNLABELLED_SHARE)
    return np.asarray(weights * (shares / effective)[label_of])


def _stacked(views: list[np.ndarray]) -> Tensor:
    return torch.from_numpy(np.stack(views))[:, None]
