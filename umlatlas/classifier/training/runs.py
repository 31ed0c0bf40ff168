"""Whole jobs: a training run that ends in a model file, and k-fold cross-validation of a recipe."""

import hashlib
import json
from dataclasses import asdict, replace
from pathlib import Path

from sklearn.model_selection import StratifiedGroupKFold

from umlatlas.atomic import write_whole
from umlatlas.classifier.decision import Decision, Floats
from umlatlas.classifier.model import MODEL_FILE
from umlatlas.classifier.runtime import SHIPPED_MODEL
from umlatlas.classifier.training import examples as data
from umlatlas.classifier.training.batches import targets_of
from umlatlas.classifier.training.calibration import calibrated, final_probabilities, uncalibrated
from umlatlas.classifier.training.examples import Example
from umlatlas.classifier.training.fitting import Fitter
from umlatlas.classifier.training.loop import CHECKPOINT
from umlatlas.classifier.training.pages import prepare_pages
from umlatlas.classifier.training.recipe import Recipe
from umlatlas.classifier.training.saving import export, load_weights
from umlatlas.classifier.training.scores import Answer, scored
from umlatlas.errors import UsageError
from umlatlas.records import Failure, OnProgress, Trained
from umlatlas.settings import Settings

_PLAN = "recipe.json"


def taught_by_its_start(recipe: Recipe, examples: list[Example]) -> Recipe:
    """A few corrections must not make a model forget the types that they do not mention."""
    start = Path(recipe.start or SHIPPED_MODEL)
    if not set(data.label_order(examples)) <= set(load_weights(start).labels):
        return recipe
    return replace(recipe, teachers=(str(start),))


def train(
    examples: list[Example], folder: Path, recipe: Recipe, settings: Settings, on_progress: OnProgress
) -> Trained:
    examples, pages, failures = _readable(examples, recipe, settings, on_progress)
    examples, labels = data.with_validation(examples, recipe.seed), _labels(examples, recipe)
    taught = [each for each in examples if each.split == data.TRAIN]
    held = [each for each in examples if each.split == data.VALIDATION and each.label]
    if not taught:
        raise UsageError(
            "Every picture is in the validation or test split, so there is nothing to train on. Put some in train."
        )
    fitter = Fitter(recipe, labels, pages, settings)
    _claim(folder, recipe, [(pages[each.path].stem, each.label, each.split) for each in examples])
    fitter.fit(taught, held, folder, on_progress)

    decision, validation = uncalibrated(recipe, labels, fitter.network.decision), None
    if held:
        logits = [fitter.logits(held, side) for side in recipe.looks]
        decision = calibrated(decision, logits, targets_of(held, labels).numpy())
        validation = scored(_answers(held, decision, logits), [])
    export(fitter.network.model, fitter.network.architecture, decision, folder / MODEL_FILE)
    (folder / CHECKPOINT).unlink(missing_ok=True)
    return Trained(str(folder / MODEL_FILE), list(labels), len(taught), validation, failures)


def cross_validate(
    examples: list[Example], folds: int, recipe: Recipe, settings: Settings, on_progress: OnProgress
) -> tuple[list[Answer], list[Failure]]:
    """Each picture is answered by a network that saw nothing by its author."""
    examples, pages, failures = _readable([each for each in examples if each.label], recipe, settings, on_progress)
    labels, answers = _labels(examples, recipe), []
    splitter = StratifiedGroupKFold(folds, shuffle=True, random_state=recipe.seed)
    if len({each.author for each in examples}) < folds:
        raise UsageError(f"{folds} folds need pictures by at least {folds} authors. Lower --folds.")
    try:
        splits = list(splitter.split(examples, [each.label for each in examples], [each.author for each in examples]))
    except ValueError as error:
        raise UsageError(f"There are too few pictures for {folds} folds. Lower --folds.") from error
    fitter, decision = Fitter(recipe, labels, pages, settings), uncalibrated(recipe, labels)
    for taught, held in ([[examples[at] for at in part] for part in split] for split in splits):
        if held:
            fitter.fit(taught, [], None, on_progress)
            answers += _answers(held, decision, [fitter.logits(held, side) for side in recipe.looks])
    return answers, failures


def _labels(examples: list[Example], recipe: Recipe) -> tuple[str, ...]:
    """A student learns every label that its teacher knows."""
    taught = load_weights(Path(recipe.teachers[0])).labels if recipe.teachers else ()
    return tuple(dict.fromkeys((*taught, *data.label_order(examples))))


def _readable(
    examples: list[Example], recipe: Recipe, settings: Settings, on_progress: OnProgress
) -> tuple[list[Example], dict[Path, Path], list[Failure]]:
    chosen = data.chosen_for(recipe, examples)
    pages, failures = prepare_pages(chosen, settings.workers, on_progress)
    return [each for each in chosen if each.path in pages], pages, failures


def _claim(folder: Path, recipe: Recipe, contents: list[tuple[str, str, str]]) -> None:
    """A folder belongs to one run: the same call goes on there, and any other is refused."""
    pictures = hashlib.sha256(json.dumps(contents).encode()).hexdigest()
    plan = json.dumps({**asdict(recipe), "pictures": pictures}, indent=2).encode()
    if (folder / MODEL_FILE).exists():
        raise UsageError(f"{folder} already holds a model. Choose another folder with -o.")
    is_ours = (folder / _PLAN).is_file() and (folder / _PLAN).read_bytes() == plan
    if not is_ours and folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise UsageError(f"{folder} holds something else, or a run with other options or pictures. Choose another.")
    write_whole(folder / _PLAN, plan)


def _answers(examples: list[Example], decision: Decision, logits: list[Floats]) -> list[Answer]:
    probabilities = final_probabilities(decision, logits)
    rows = zip(examples, decision.choice(probabilities), probabilities, strict=True)
    return [Answer(example, decision.labels[chosen], float(shares[chosen])) for example, chosen, shares in rows]
