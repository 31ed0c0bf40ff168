"""Training and evaluating models, and getting the data for it. None of this needs an atlas."""

from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING, Any

from umlatlas.classifier.training.examples import (
    TEST,
    TRAIN,
    VALIDATION,
    Example,
    is_atlas,
    load_examples,
    one_against_the_rest,
)
from umlatlas.classifier.training.recipe import recipe_named
from umlatlas.errors import UsageError, need_extra
from umlatlas.imaging.formats import printable
from umlatlas.labels import label_spelling
from umlatlas.records import Evaluation, Failure, OnProgress, Progress, Rebuilt, StrPath, Trained, Verdict, unwatched
from umlatlas.settings import Settings, load_settings

if TYPE_CHECKING:
    from umlatlas.classifier.training.scores import Answer


def train(
    *data: StrPath,
    out: StrPath,
    recipe: str = "default",
    settings: Settings | None = None,
    on_progress: OnProgress = unwatched,
    **changes: Any,
) -> Trained:
    """Train into the folder `out`, or go on with the run that was killed there. `changes` are fields of `Recipe`."""
    need_extra("train", "torch", "timm", "lightning", "onnxscript", "sklearn")
    settings = settings or load_settings()
    plan, examples = recipe_named(recipe, **changes), load_examples([Path(each) for each in data], settings)
    from umlatlas.classifier.training import runs

    is_correction = recipe == "default" and any(is_atlas(Path(each), settings) for each in data)
    if is_correction and not plan.teachers:
        plan = runs.taught_by_its_start(plan, examples)
    return runs.train(examples, Path(out), plan, settings, on_progress)


def evaluate(
    *data: StrPath,
    out: StrPath | None = None,
    split: str | None = None,
    settings: Settings | None = None,
    on_progress: OnProgress = unwatched,
) -> Evaluation:
    """Score the model in the settings. By default on the test split, or else validation, or else everything."""
    from umlatlas.classifier.training.scores import Answer
    from umlatlas.pipelines.decoders import Decoders

    need_extra("train", *["matplotlib"] * bool(out))
    settings = settings or load_settings()
    examples = _split([each for each in load_examples([Path(each) for each in data], settings) if each.label], split)
    answers, failures, progress = [], [], Progress(found=len(examples))
    with closing(Decoders(settings)) as decoders:
        labels = decoders.describe_model().result().labels
        if len(labels) == 2 and (one := next((each for each in labels if f"not_{each}" in labels), None)):
            examples = one_against_the_rest(examples, one)
        for example, (file, answer) in zip(examples, decoders.classify(each.path for each in examples), strict=True):
            if isinstance(answer, Verdict):
                answers.append(Answer(example, answer.type, answer.confidence))
            else:
                failures.append(Failure(printable(file), str(answer)))
            progress.done += 1
            on_progress(progress)
    return _reported(answers, failures, out)


def cross_validate(
    *data: StrPath,
    folds: int,
    out: StrPath | None = None,
    recipe: str = "default",
    settings: Settings | None = None,
    on_progress: OnProgress = unwatched,
    **changes: Any,
) -> Evaluation:
    """Score a recipe by k-fold cross-validation in which no author is on both sides."""
    need_extra("train", "torch", "timm", "lightning", "sklearn", "matplotlib")
    settings = settings or load_settings()
    plan, examples = recipe_named(recipe, **changes), load_examples([Path(each) for each in data], settings)
    from umlatlas.classifier.training import runs

    return _reported(*runs.cross_validate(examples, folds, plan, settings, on_progress), out)


def corpus(
    folder: StrPath,
    manifest: StrPath | None = None,
    *,
    settings: Settings | None = None,
    on_progress: OnProgress = unwatched,
) -> Rebuilt:
    """Fetch the pictures that the shipped model was trained on, or those of another manifest, with a labels.csv."""
    from umlatlas.datasets.corpus import rebuild_corpus

    return rebuild_corpus(Path(manifest) if manifest else None, Path(folder), settings or load_settings(), on_progress)


def _split(examples: list[Example], typed: str | None) -> list[Example]:
    present = {each.split for each in examples}
    name = label_spelling(typed) if typed else next((each for each in (TEST, VALIDATION) if each in present), "all")
    if name != "all" and name not in present & {TRAIN, VALIDATION, TEST}:
        raise UsageError(f"No picture is in a split called {typed!r}. Choose from: all {' '.join(sorted(present))}")
    return [each for each in examples if name in ("all", each.split)]


def _reported(answers: Sequence["Answer"], failures: list[Failure], out: StrPath | None) -> Evaluation:
    from umlatlas.classifier.training.scores import scored

    if not answers:
        raise UsageError(f"None of the pictures can be read. {failures[0].path}: {failures[0].error}.")
    evaluation = scored(answers, failures)
    if out:
        from umlatlas.classifier.training.report import write_report

        write_report(Path(out), evaluation, answers)
    return evaluation
