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
from umlatlas.classifier.training.synthetic.vocabulary import LANGUAGES
from umlatlas.classifier.training.synthetic.words import Words
from umlatlas.imaging.picture import Grey
from umlatlas.reader.structure.skeleton import thinned
from umlatlas.reader.structure.training.targets import Geometry, Targets, text_boxes
from umlatlas.reader.structure.training.wear import exported, photographed

BATCH = 8
_SIDE = 320
_PICTURES_IN_HAND = 96
_ISTAR_SHARE, _HAND_SHARE = 0.26, 0.38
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
    is_by_hand |= label == "istar" and dice.chance(_HAND_SHARE)
    while True:
        words = Words(dice, LANGUAGES[0]) if is_by_hand else any_words(dice)  # few handwriting fonts go beyond ASCII
        graph = istar(words) if label == "istar" else tangled_classes(words, is_by_hand and dice.chance(0.6))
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
    ink = np.array(grey if paper < 110 else ~grey)
    if is_by_hand:
        ink[:] = cv2.convertScaleAbs(grey, alpha=255 / paper, beta=-255)
    if is_by_hand and dice.chance(0.7):
        _write_with_the_same_pen(ink, geometry, dice)
    return _Sheet(ink, geometry, is_by_hand)


def _write_with_the_same_pen(ink: Grey, geometry: Geometry, dice: Dice) -> None:
    """A font's strokes are even and bold, which would give the text away."""
    rng = np.random.default_rng(dice.getrandbits(32))
    for left, top, right, bottom in text_boxes(geometry):
        line = ink[max(int(top) - 1, 0) : max(int(bottom) + 2, 0), max(int(left), 0) : max(int(right) + 1, 0)]
        if min(line.shape) > 5:
            large = cv2.resize(line, None, fx=2, fy=2)
            tremor = cv2.resize(rng.normal(0, 1.1, (3, large.shape[1] // 14 + 2, 2)), large.shape[::-1])
            places = (np.indices(large.shape[::-1]).T + tremor).astype(np.float32)
            strokes = thinned(
                (cv2.remap(large, places[..., 0], places[..., 1], cv2.INTER_LINEAR) > 0.4 * line.max()).astype(np.uint8)
            )
            pen = cv2.dilate(strokes * line.max(), np.ones((2, 2), np.uint8))
            line[:] = cv2.resize(pen, line.shape[::-1], interpolation=cv2.INTER_AREA)


def _crop(sheet: _Sheet, rng: np.random.Generator) -> dict[str, NDArray[Any]]:
    edges = sheet.geometry["edges"]
    points = np.array(edges[rng.integers(len(edges))]["points"] if edges else [[_SIDE / 2] * 2])
    centre = points[-rng.integers(2)] if rng.random() < 0.7 else rng.choice(points, 2).mean(0)
    centre = centre + rng.uniform(-0.35, 0.35, 2) * _SIDE
    sizes = (0.9, 1.45, 2.1) if sheet.is_by_hand else (0.7, 1.05, 1.65)
    scale = rng.triangular(*sizes) / sheet.geometry["zoom"]
    turn = rng.normal(0, 5) if sheet.is_by_hand else rng.normal(0, 1.5) * (rng.random() < 0.08)
    transform = np.asarray(cv2.getRotationMatrix2D(tuple(centre), turn, scale), np.float64)
    transform[:, 2] += _SIDE / 2 - centre
    # Cut out at twice the size and halved, because warping does not average when it shrinks.
    doubled = 2 * transform + [[0, 0, 0.5]]
    paper = float(np.median(sheet.ink[::16, ::16]))
    large = cv2.warpAffine(sheet.ink, doubled, (2 * _SIDE,) * 2, borderValue=paper)
    ink = (cv2.resize(large, (_SIDE,) * 2, interpolation=cv2.INTER_AREA) / 255).astype(np.float32)
    ink = (photographed if sheet.is_by_hand or rng.random() < 0.03 else exported)(ink, rng)
    return Targets(sheet.geometry, transform, _SIDE).paint() | {"ink": ink.clip(0, 1)[None].astype(np.float32)}
