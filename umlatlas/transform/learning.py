"""Learning a transformation from pairs, and trying it on some that it has not seen."""

import random
from collections.abc import Iterable, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from umlatlas.errors import UsageError, need_extra
from umlatlas.records import OnProgress, Progress, StrPath, unwatched
from umlatlas.transform.novelty import learn_experience
from umlatlas.transform.reading import parse_each, parse_pair, read_pairs
from umlatlas.transform.storage import Description, Report
from umlatlas.transform.transformation import Transformation
from umlatlas.transform.trees import Nodes, Pair, Tree
from umlatlas.transform.vocabulary import learn_vocabulary

RECIPES = ("pointer", "tree-lstm")
_FEWEST_PAIRS, _ONE_ASIDE_IN, _MOST_ASIDE = 3, 10, 200
_MOST_NODES_A_PAIR, _MOST_NODES_IN_ALL = 5_000, 1_000_000


def learn(
    pairs: StrPath | Iterable[Mapping[str, Any]],
    *,
    recipe: str = RECIPES[0],
    seed: int = 0,
    on_progress: OnProgress = unwatched,
) -> Transformation:
    """`pairs` is a file, or objects with an `input` and an `output`."""
    if recipe not in RECIPES:
        raise UsageError(f"There is no recipe called {recipe!r}. Choose from: {' '.join(RECIPES)}")
    need_extra("train", "torch", "lightning")
    if isinstance(pairs, str | PathLike):
        given = read_pairs(Path(pairs))
    else:
        given = parse_each(enumerate(pairs, 1), parse_pair, "Pair")
    lines, notes = _distinct(given)
    if len(lines) < _FEWEST_PAIRS:
        raise UsageError(f"Learning needs at least {_FEWEST_PAIRS} different pairs, and does well with 50 or more.")
    random.Random(seed).shuffle(lines)
    aside = sorted(lines[: min(len(lines) // _ONE_ASIDE_IN, _MOST_ASIDE)])
    training = _affordable([given[line] for line in lines[len(aside) :]])
    if unused := len(lines) - len(aside) - len(training):
        notes.append(
            f"{unused:,} pairs were not used. Learning takes pairs of up to {_MOST_NODES_A_PAIR:,} nodes, "
            f"and {_MOST_NODES_IN_ALL:,} nodes in all."
        )
    if not training:
        raise UsageError(f"{notes[-1]} Give smaller ones: what is learned from those holds for large models too.")

    from umlatlas.transform.pointer.learning import learn_pointer
    from umlatlas.transform.tree_lstm import learn_tree_lstm

    inputs = [Nodes(source) for source, _ in training]
    vocabulary = learn_vocabulary(inputs)
    learner = learn_pointer if recipe == "pointer" else learn_tree_lstm
    symbols, weights = learner(training, vocabulary, seed, on_progress)
    report = Report(recipe, len(given), len(training), len(aside), None, (), tuple(notes))
    description = Description(vocabulary, learn_experience(inputs, training, vocabulary), symbols, report)
    if aside:
        missed = _missed(Transformation(description, weights), {line: given[line] for line in aside}, on_progress)
        report = replace(report, exact=1 - len(missed) / len(aside), missed=missed)
    return Transformation(replace(description, report=report), weights)


def _distinct(pairs: dict[int, Pair]) -> tuple[list[int], list[str]]:
    """A copy on both sides of the split would flatter the accuracy."""
    firsts: dict[Tree, int] = {}
    clashes = [
        (first, line)
        for line, (source, result) in pairs.items()
        if pairs[first := firsts.setdefault(source, line)][1] != result
    ]
    notes = [
        f"Lines {first} and {line} have the same input and different outputs. Only the first is used."
        for first, line in clashes
    ]
    return list(firsts.values()), notes


def _affordable(pairs: list[Pair]) -> list[Pair]:
    taken, room = [], _MOST_NODES_IN_ALL
    for pair in pairs:
        if (size := sum(len(Nodes(tree)) for tree in pair)) <= min(room, _MOST_NODES_A_PAIR):
            taken.append(pair)
            room -= size
    return taken


def _missed(transformation: Transformation, pairs: dict[int, Pair], on_progress: OnProgress) -> tuple[int, ...]:
    missed = []
    for number, (line, (source, result)) in enumerate(pairs.items()):
        on_progress(Progress(found=len(pairs), done=number, step="Trying the pairs set aside"))
        if transformation.apply(source).output != result.to_json():
            missed.append(line)
    return tuple(missed)
