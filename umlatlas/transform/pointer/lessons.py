"""Aligned examples as arrays: every decision that writes the output, with its right answer."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from umlatlas.transform.pointer.alignment import Aligned
from umlatlas.transform.pointer.codebook import Codebook
from umlatlas.transform.pointer.network import Array, precedence
from umlatlas.transform.pointer.spelling import Target
from umlatlas.transform.pointer.steps import Scene, Siblings, Step, Written


class Lesson(NamedTuple):
    """One example, or a batch of them."""

    features: Array
    hearers: Array
    speakers: Array
    edge_types: Array
    # for each step
    circumstances: Array
    anchors: Array
    parent_tokens: Array
    right_tokens: Array
    """0 where the list ends."""
    right_rows: Array
    examples: Array
    # for each candidate of each step: a row
    steps: Array
    candidates: Array
    facts: Array
    precedence: Array


class _Taken(NamedTuple):
    step: Step
    siblings: Siblings
    parent_token: int
    token: int
    choice: int


def lesson(example: Aligned, codebook: Codebook) -> Lesson | None:
    """None if the example needs a route that is not in the codebook."""
    scene, taken = Scene(example.graph, codebook), []

    def teach(target: Target, parent: Written) -> bool:
        if parent.token not in codebook.children:
            return True
        siblings = Siblings(scene, parent)
        for child in target.children:
            if child.source not in siblings.candidates:
                return False
            token, choice = codebook.token_numbers[child.token], siblings.candidates.index(child.source)
            taken.append(_Taken(siblings.step(), siblings, parent.standings[0].token, token, choice))
            if not teach(child, siblings.add(child.source, child.token)):
                return False
        if parent is not scene.top:
            taken.append(_Taken(siblings.step(), siblings, parent.standings[0].token, 0, 0))
        return True

    if not teach(example.seats[0].target, scene.top):
        return None
    sizes = np.array([len(each.siblings.candidates) for each in taken])
    return Lesson(
        *scene.encoded(),
        circumstances=np.array([each.step.circumstances for each in taken], np.int32),
        anchors=np.array([each.step.anchors for each in taken], np.int32),
        parent_tokens=np.array([each.parent_token for each in taken], np.int32),
        right_tokens=np.array([each.token for each in taken], np.int32),
        right_rows=sizes.cumsum() - sizes + [each.choice for each in taken],
        examples=np.zeros(len(taken), np.int32),
        steps=np.repeat(np.arange(len(taken), dtype=np.int32), sizes),
        candidates=np.array([node for each in taken for node in each.siblings.candidates], np.int32),
        facts=np.array([row for each in taken for row in each.step.facts], np.int16),
        precedence=np.concatenate([precedence(each.siblings.ranks, each.choice) for each in taken]),
    )


def batch(lessons: Sequence[Lesson]) -> Lesson:
    width, moved = max(each.features.shape[1] for each in lessons), []
    nodes = steps = rows = 0
    for number, each in enumerate(lessons):
        moved.append(
            each._replace(
                features=np.pad(each.features, ((0, 0), (0, width - each.features.shape[1]))),
                hearers=each.hearers + nodes,
                speakers=each.speakers + nodes,
                anchors=each.anchors + nodes,
                candidates=each.candidates + nodes,
                steps=each.steps + steps,
                right_rows=each.right_rows + rows,
                examples=each.examples + number,
            )
        )
        nodes, steps, rows = nodes + len(each.features), steps + len(each.anchors), rows + len(each.steps)
    return Lesson(*(np.concatenate(arrays, dtype=np.int64) for arrays in zip(*moved, strict=True)))
