"""Fitting a model's `Decision` to the pictures set aside, so that its confidence means what it says."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from umlatlas.classifier.decision import Decision, Floats, Look
from umlatlas.classifier.training.recipe import Recipe

_ENOUGH = 0.95
_FEWEST_PICTURES = 100
_FALSE_KEEP_COST = 2
"""A false keep counts as much as this many missed diagrams, each as a share of its own side."""


def uncalibrated(recipe: Recipe, labels: tuple[str, ...], inherited: Decision | None = None) -> Decision:
    """A fine-tuned model keeps its parent's calibration until there are enough pictures for its own."""
    if inherited and (inherited.labels, tuple(look.side for look in inherited.looks)) == (labels, recipe.looks):
        return inherited
    looks = [Look(side, enough=_ENOUGH) for side in recipe.looks[:-1]]
    return Decision(labels, recipe.view, (*looks, Look(recipe.looks[-1])))


def calibrated(decision: Decision, logits: list[Floats], targets: NDArray[np.int64]) -> Decision:
    """`logits` holds a row for each picture, for each look."""
    if len(targets) < _FEWEST_PICTURES:
        return decision
    decision = _with_temperatures(replace(decision, uml_bias=0), logits, targets)
    is_uml = decision.is_uml[targets]
    if is_uml.all() or not is_uml.any():
        return decision

    def cost(bias: float) -> float:
        chance = final_probabilities(replace(decision, uml_bias=bias), logits) @ decision.is_uml
        keeps = chance**4 / (chance**4 + (1 - chance) ** 4)  # a smooth step, so that no one picture decides
        return float(_FALSE_KEEP_COST * keeps[~is_uml].mean() + 1 - keeps[is_uml].mean())

    bias = min((step / 10 for step in range(-25, 11)), key=cost)
    return _with_temperatures(replace(decision, uml_bias=bias), logits, targets)


def final_probabilities(decision: Decision, logits: list[Floats]) -> Floats:
    """What `Classifier.classify` would end with for each picture."""
    final = decision.probabilities(logits)
    for looks in range(len(logits) - 1, 0, -1):
        early = decision.probabilities(logits[:looks])
        final = np.where((decision.certainty(early) >= decision.looks[looks - 1].enough)[:, None], early, final)
    return final


def _with_temperatures(decision: Decision, logits: list[Floats], targets: NDArray[np.int64]) -> Decision:
    """Each look's temperature is fitted to the pictures that get as far as that look."""
    rows = np.arange(len(targets))
    for number, look in enumerate(decision.looks):
        so_far = [each[rows] for each in logits[: number + 1]]
        options = [
            replace(
                decision, looks=(*decision.looks[:number], replace(look, temperature=t), *decision.looks[number + 1 :])
            )
            for t in np.geomspace(0.3, 4, 80).round(3).tolist()
        ]
        losses = [
            -np.log(each.probabilities(so_far)[np.arange(len(rows)), targets[rows]] + 1e-4).sum() for each in options
        ]
        decision = options[int(np.argmin(losses))]
        unsure = rows[decision.certainty(decision.probabilities(so_far)) < look.enough]
        rows = unsure if len(unsure) >= _FEWEST_PICTURES else rows
    return decision
