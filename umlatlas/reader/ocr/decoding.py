"""The likeliest text for the recogniser's output, given how the text of diagrams tends to be spelled."""

import math
from collections import defaultdict

import numpy as np
from numpy.typing import NDArray

from umlatlas.reader.ocr.letters import CONTEXT, EDGE, log_chance
from umlatlas.reader.ocr.networks import alphabet

_BEAM, _LEAST_CHANCE = 12, 0.003
_WEIGHT, _USUAL_SURPRISE = 0.3, 2.2
_TWIN_SHARE = 0.3
"""Most sans-serif fonts draw I and l alike, yet the recogniser is sure which it sees."""


def likeliest_text(chances: NDArray[np.float32]) -> str:
    """A beam search over CTC's paths. A beam is a text and the character that the last step held."""
    beams = {("", ""): 1.0}
    for step in chances:
        options = {alphabet()[index]: float(step[index]) for index in np.flatnonzero(step > _LEAST_CHANCE)}
        if upright := options.get("l", 0) + options.get("I", 0):
            options |= {twin: (1 - _TWIN_SHARE) * options.get(twin, 0) + _TWIN_SHARE * upright / 2 for twin in "lI"}
        grown: dict[tuple[str, str], float] = defaultdict(float)
        for (text, held), weight in beams.items():
            for character, chance in options.items():
                if character in ("", held):
                    grown[text, character] += weight * chance
                else:
                    grown[text + character, character] += weight * chance * _fit(text, character)
        best = sorted(grown.items(), key=lambda beam: -beam[1])[:_BEAM]
        beams = {beam: weight / best[0][1] for beam, weight in best} or beams
    texts: dict[str, float] = defaultdict(float)
    for (text, _), weight in beams.items():
        texts[text] += weight * _fit(text, EDGE)
    return max(texts, key=texts.__getitem__)


def _fit(text: str, character: str) -> float:
    return math.exp(_WEIGHT * (log_chance((EDGE + text)[-CONTEXT:], character) + _USUAL_SURPRISE))
