"""train, evaluate, corpus, synthesize"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from umlatlas.cli.options import Device, Json, Model
from umlatlas.cli.output import complain, complain_of_each, counted, print_json, print_table, progress_display
from umlatlas.errors import UsageError
from umlatlas.records import Estimate, Evaluation, Failure, Progress

if TYPE_CHECKING:
    from umlatlas.settings import Settings

Labelled = Annotated[
    list[Path] | None,
    typer.Argument(metavar="DATA...", help="A labels.csv, a folder with a folder for each label, or an atlas."),
]
ReviewedAtlas = Annotated[Path | None, typer.Option("--data", metavar="DIR", help="Also use this atlas's labels.")]
Cores = Annotated[int | None, typer.Option("--workers", help="Cores to use.", show_default="all")]
RecipeName = Annotated[str, typer.Option(metavar="NAME", help="Such as student or gosala-1; see docs/training.md.")]
Backbone = Annotated[str | None, typer.Option(metavar="NAME", help="Start from this timm model's public weights.")]
Start = Annotated[
    str | None,
    typer.Option("--from", metavar="FILE", help="Start from these weights.", show_default="the shipped model"),
]
Strategy = Annotated[str | None, typer.Option(metavar="all|part|base|distil", help="What is trained, or how.")]
Epochs = Annotated[float | None, typer.Option(min=0, help="How many times the number of pictures to draw.")]
Seed = Annotated[int | None, typer.Option(min=0, max=2**31, help="The same seed gives the same result.")]


def train(
    labelled: Labelled = None,
    out: Annotated[Path, typer.Option("--out", "-o", metavar="DIR", help="For the model and logs.")] = Path(
        "runs/model"
    ),
    recipe: RecipeName = "default",
    backbone: Backbone = None,
    start: Start = None,
    strategy: Strategy = None,
    frozen_share: Annotated[
        float | None, typer.Option(min=0, max=1, help="Of the stages, for part and distil.")
    ] = None,
    teacher: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="A model to distil. May be repeated.")
    ] = None,
    side: Annotated[list[int] | None, typer.Option(min=96, max=1024, help="Input size. May be repeated.")] = None,
    epochs: Epochs = None,
    batch: Annotated[int | None, typer.Option(min=2, help="Pictures a step.")] = None,
    rate: Annotated[float | None, typer.Option(min=0, help="The peak learning rate.")] = None,
    seed: Seed = None,
    data: ReviewedAtlas = None,
    device: Device = None,
    workers: Cores = None,
    json: Json = False,
) -> None:
    """Train a model for --model. After a kill, the same command goes on where it stopped."""
    from umlatlas import learning
    from umlatlas.settings import load_settings

    settings = load_settings(data=data, device=device, workers=workers)
    with progress_display("Training") as on_progress:
        trained = learning.train(
            *_places(labelled, data, settings),
            out=out,
            recipe=recipe,
            settings=settings,
            on_progress=on_progress,
            backbone=backbone,
            start=start,
            strategy=strategy,
            frozen_share=frozen_share,
            teachers=teacher,
            sides=side,
            epochs=epochs,
            batch=batch,
            rate=rate,
            seed=seed,
        )
    if json:
        print_json(trained)
    else:
        if trained.validation:
            _print_evaluation(trained.validation)
        print(f"Trained on {counted(trained.pictures, 'picture')}. Use it with: --model {trained.model}")
    _list(trained.failures)


def evaluate(
    labelled: Labelled = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="DIR", help="For a plot and the worst errors.")
    ] = None,
    model: Model = None,
    split: Annotated[str | None, typer.Option(help="train, validation, test or all.", show_default="held out")] = None,
    folds: Annotated[
        int | None, typer.Option(min=2, help="Cross-validate a recipe instead of scoring a model.")
    ] = None,
    recipe: RecipeName = "default",
    backbone: Backbone = None,
    start: Start = None,
    strategy: Strategy = None,
    epochs: Epochs = None,
    seed: Seed = None,
    data: ReviewedAtlas = None,
    device: Device = None,
    workers: Cores = None,
    json: Json = False,
) -> None:
    """Precision, recall and F1 for each type, with 95% intervals."""
    from umlatlas import learning
    from umlatlas.settings import load_settings

    settings = load_settings(data=data, model=model, device=device, workers=workers)
    places = _places(labelled, data, settings)
    changes = {"backbone": backbone, "start": start, "strategy": strategy, "epochs": epochs, "seed": seed}
    if folds and (model or split):
        raise UsageError(
            "--folds trains new networks on all the pictures. Use --from instead of --model, and no --split."
        )
    if not folds and (recipe != "default" or any(each is not None for each in changes.values())):
        raise UsageError("Training options need --folds.")
    with progress_display("Evaluating") as on_progress:
        if folds:
            evaluation = learning.cross_validate(
                *places, folds=folds, out=out, recipe=recipe, settings=settings, on_progress=on_progress, **changes
            )
        else:
            evaluation = learning.evaluate(*places, out=out, split=split, settings=settings, on_progress=on_progress)
    (print_json if json else _print_evaluation)(evaluation)
    _list(evaluation.failures)
    if out:
        complain(f"See {out / 'confusion.png'} and {out / 'errors.html'}.")


def corpus(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="For the pictures and labels.csv.")],
    manifest: Annotated[Path | None, typer.Option(metavar="CSV", show_default="the shipped model's")] = None,
    json: Json = False,
) -> None:
    """Fetch the pictures that the shipped model was trained on."""
    from umlatlas import learning

    with progress_display("Fetching") as on_progress:
        rebuilt = learning.corpus(folder, manifest, on_progress=on_progress)
    if json:
        print_json(rebuilt)
    else:
        print(f"{counted(rebuilt.pictures, 'picture')} in {folder}; {len(rebuilt.gone):,} could not be had.")
    _list(rebuilt.gone)
    raise typer.Exit(bool(rebuilt.gone))


def synthesize(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="For the pictures and labels.csv.")],
    count: Annotated[int, typer.Option(min=1, help="How many pictures.")] = 1000,
    seed: Annotated[int, typer.Option(help="The same seed gives the same pictures.")] = 0,
    tool: Annotated[
        list[str] | None, typer.Option(help="drawing, plantuml, graphviz or mermaid.", show_default="drawing")
    ] = None,
) -> None:
    """Draw labelled diagrams and look-alikes to train on."""
    from umlatlas.classifier.training.synthetic import generate

    progress = Progress(found=count)
    with progress_display("Drawing") as on_progress:
        for progress.done, _ in enumerate(generate(folder, count, seed=seed, tools=tool or ["drawing"]), 1):
            on_progress(progress)
    print(f"{counted(progress.done, 'picture')} in {folder}.")


def _places(labelled: list[Path] | None, atlas: Path | None, settings: "Settings") -> list[Path]:
    from umlatlas.classifier.training.examples import is_atlas

    if labelled and not atlas:
        return labelled
    if not is_atlas(settings.data, settings):
        remedy = "Name a labels.csv, a folder of labelled folders, or an atlas."
        raise UsageError(f"There is no atlas in {settings.data}. {remedy}")
    return [*(labelled or ()), settings.data]


def _print_evaluation(evaluation: Evaluation) -> None:
    def text(estimate: Estimate) -> str:
        return f"{estimate.value:.3f} ({estimate.low:.2f}-{estimate.high:.2f})"

    print_table(
        ("type", "pictures", "precision", "recall", "F1"),
        (
            (name, score.pictures, *map(text, (score.precision, score.recall, score.f1)))
            for name, score in evaluation.by_type.items()
        ),
    )
    print()
    print_table(("", ""), [("pictures", evaluation.pictures), *((n, text(e)) for n, e in evaluation.figures.items())])


def _list(failures: list[Failure]) -> None:
    lines = [f"Left out: {' '.join(filter(None, (each.source, each.path)))}: {each.error}" for each in failures]
    complain_of_each(lines, len(lines), "--json")
