"""An endless supply of crops with their targets. Each step's batch depends on nothing but its number."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from torch.utils.data import Dataset

from umlatlas.classifier.training.synthetic.dice import Dice
from umlatlas.classifier.training.synthetic.drawing.tool import draw_as_graph
from umlatlas.classifier.training.synthetic.generation import any_words
from umlatlas.classifier.training.synthetic.models.goals import istar
from umlatlas.classifier.training.synthetic.models.graph import walk
from umlatlas.classifier.training.synthetic.models.tangles import tangled_classes
from umlatlas.imaging.picture import Grey
from umlatlas.reader.structure.training.targets import Geometry, Targets
from umlatlas.reader.structure.training.wear import exported, photographed

BATCH = 8
_SIDE = 320
_PICTURES_IN_HAND = 96
_ISTAR_SHARE, _HAND_SHARE = 0.27, 0.33
_MOST_NODES, _LEAST_ZOOM = {"class": 13, "istar": 24}, 0.68


@dataclass(frozen=True)
class _Sheet:
    ink: Grey
    geometry: Geometry
    is_by_hand: bool


class Lessons(Dataset[dict[str, NDArray[Any]]]):
    def __getitem__(self, step: int) -> dict[str, NDArray[Any]]:
        """Drawing costs more than a crop, so every other step draws one new picture and crops recent ones."""
        rng = np.random.default_rng(step)
        numbers = step // 2 - rng.integers(min(step // 2 + 1, _PICTURES_IN_HAND), size=BATCH)
        crops = [_crop(_sheet(int(number)), rng) for number in numbers]
        return {name: np.stack([crop[name] for crop in crops]) for name in crops[0]}


@lru_cache(2 * _PICTURES_IN_HAND)
def _sheet(number: int) -> _Sheet:
    dice = Dice(f"detector/{number}")
    label, is_by_hand = "istar" if dice.chance(_ISTAR_SHARE) else "class", dice.chance(_HAND_SHARE)
    while True:
        words = any_words(dice)
        graph = istar(words) if label == "istar" else tangled_classes(words)
        if is_by_hand:
            graph.look, graph.spacing = "pen and paper", graph.spacing * dice.uniform(0.4, 0.9)
        if len(list(walk(graph.nodes))) > _MOST_NODES[label]:
            continue
        picture = draw_as_graph(label, graph, words)
        geometry: Geometry = picture.geometry or {}
        if geometry["zoom"] >= _LEAST_ZOOM:
            break
    grey = np.asarray(picture.image.convert("L"))
    paper = np.median(grey[::8, ::8])
    ink = cv2.convertScaleAbs(grey, alpha=255 / paper, beta=-255) if is_by_hand else grey if paper < 110 else ~grey
    return _Sheet(np.asarray(ink), geometry, is_by_hand)


def _crop(sheet: _Sheet, rng: np.random.Generator) -> dict[str, NDArray[Any]]:
    edges = sheet.geometry["edges"]
    ends = [edge["points"][end] for edge in edges for end in (0, -1)] or [[_SIDE / 2] * 2]
    centre = np.array(ends[rng.integers(len(ends))]) + rng.uniform(-0.4, 0.4, 2) * _SIDE
    sizes = (0.9, 1.45, 2.1) if sheet.is_by_hand else (0.7, 1.05, 1.65)
    scale = rng.triangular(*sizes) / sheet.geometry["zoom"]
    turn = rng.normal(0, 5) if sheet.is_by_hand else rng.normal(0, 1.5) * (rng.random() < 0.08)
    transform = np.asarray(cv2.getRotationMatrix2D(tuple(centre), turn, scale), np.float64)
    transform[:, 2] += _SIDE / 2 - centre
    # Cut out at twice the size and halved, because warping does not average when it shrinks.
    doubled = 2 * transform + [[0, 0, 0.5]]
    paper = float(np.median(sheet.ink[::16, ::16]))
    large = cv2.warpAffine(sheet.ink, doubled, (2 * _SIDE,) * 2, borderValue=paper)
    ink = np.asarray(cv2.resize(large, (_SIDE,) * 2, interpolation=cv2.INTER_AREA), np.float32) / 255
    ink = (photographed if sheet.is_by_hand or rng.random() < 0.03 else exported)(ink, rng)
    return Targets(sheet.geometry, transform, _SIDE).paint() | {"ink": ink.clip(0, 1)[None].astype(np.float32)}
