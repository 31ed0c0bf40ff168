"""train, evaluate, corpus, synthesize"""

from pathlib import Path
from typing import Annotated, TypedDict, Unpack

import typer

from umlatlas.cli.options import Device, Json, Model, panel, unpacked
from umlatlas.cli.output import (
    complain,
    complain_of_each,
    counted,
    print_json,
    print_result,
    print_table,
    progress_display,
)
from umlatlas.errors import UsageError
from umlatlas.records import Estimate, Evaluation, Failure, Progress
from umlatlas.settings import Settings, load_settings

Labelled = Annotated[
    list[Path] | None,
    typer.Argument(metavar="DATA", help="A labels.csv, a folder with a folder for each label, or an atlas."),
]
ReviewedAtlas = Annotated[Path | None, typer.Option("--data", metavar="DIR", help="Also use this atlas's labels.")]
Cores = Annotated[int | None, typer.Option("--workers", metavar="N", help="Cores to use.", show_default="all")]
Destination = Annotated[Path, typer.Argument(metavar="DIR", help="The folder for the pictures and labels.csv.")]

_recipe = panel("The recipe, and changes to it")
RecipeName = Annotated[str, _recipe("A named recipe, such as student or gosala-1.", metavar="NAME")]


class RecipeFlags(TypedDict):
    backbone: Annotated[str | None, _recipe("Start from this timm model's public weights.", metavar="NAME")]
    start: Annotated[
        str | None, _recipe("Start from these weights.", "--from", metavar="FILE", show_default="the shipped model")
    ]
    strategy: Annotated[
        str | None, _recipe("Train all layers, part of them, or the last (base); or distil.", metavar="NAME")
    ]
    frozen_share: Annotated[
        float | None, _recipe("The share of the stages that part and distil freeze.", min=0, max=1, metavar="X")
    ]
    teachers: Annotated[list[str] | None, _recipe("A model to distil.", "--teacher", metavar="FILE")]
    sides: Annotated[list[int] | None, _recipe("An input size to train at.", "--side", min=96, max=1024, metavar="N")]
    epochs: Annotated[float | None, _recipe("Draw this many times as many pictures as there are.", min=0, metavar="N")]
    batch: Annotated[int | None, _recipe("Pictures a step.", min=2, metavar="N")]
    rate: Annotated[float | None, _recipe("The peak learning rate.", min=0, metavar="X")]
    seed: Annotated[int | None, _recipe("The same seed gives the same result.", min=0, max=2**31, metavar="S")]


@unpacked
def train(
    labelled: Labelled = None,
    out: Annotated[
        Path, typer.Option("--out", "-o", metavar="DIR", help="The folder for the model and its logs.")
    ] = Path("runs/model"),
    recipe: RecipeName = "default",
    data: ReviewedAtlas = None,
    device: Device = None,
    workers: Cores = None,
    json: Json = False,
    **changes: Unpack[RecipeFlags],
) -> None:
    """Train a model for --model. After a kill, the same command goes on where it stopped."""
    from umlatlas import learning

    settings = load_settings(data=data, device=device, workers=workers)
    places = _places(labelled, data, settings)
    with progress_display("Training") as on_progress:
        trained = learning.train(*places, out=out, recipe=recipe, settings=settings, on_progress=on_progress, **changes)
    if json:
        print_json(trained)
    else:
        if trained.validation:
            _print_evaluation(trained.validation)
        print(f"Trained on {counted(trained.pictures, 'picture')}. Use it with: --model {trained.model}")
    _list(trained.failures)


@unpacked
def evaluate(
    labelled: Labelled = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="DIR", help="A folder for a plot and the worst errors.")
    ] = None,
    model: Model = None,
    split: Annotated[
        str | None, typer.Option(metavar="NAME", help="train, validation, test or all.", show_default="held out")
    ] = None,
    folds: Annotated[
        int | None, typer.Option(min=2, metavar="K", help="Cross-validate a recipe instead of scoring a model.")
    ] = None,
    recipe: RecipeName = "default",
    data: ReviewedAtlas = None,
    device: Device = None,
    workers: Cores = None,
    json: Json = False,
    **changes: Unpack[RecipeFlags],
) -> None:
    """Score a model: precision, recall and F1 for each type, with 95% intervals."""
    from umlatlas import learning

    settings = load_settings(data=data, model=model, device=device, workers=workers)
    places = _places(labelled, data, settings)
    if folds and (model or split):
        raise UsageError(
            "--folds trains new networks on all the pictures. Use --from instead of --model, and no --split."
        )
    if not folds and (recipe != "default" or any(each is not None for each in changes.values())):
        raise UsageError("A recipe is only trained with --folds. Add that, or leave out the recipe's options.")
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
    folder: Destination,
    manifest: Annotated[
        Path | None,
        typer.Option(metavar="CSV", help="The list of pictures to fetch.", show_default="the shipped model's"),
    ] = None,
    json: Json = False,
) -> None:
    """Fetch the pictures that the shipped model was trained on."""
    from umlatlas import learning

    with progress_display("Fetching") as on_progress:
        rebuilt = learning.corpus(folder, manifest, on_progress=on_progress)
    said = f"{counted(rebuilt.pictures, 'picture')} in {folder}; {len(rebuilt.gone):,} could not be had."
    print_result(rebuilt, json, said)
    _list(rebuilt.gone)
    raise typer.Exit(bool(rebuilt.gone))


def synthesize(
    folder: Destination,
    count: Annotated[int, typer.Option(min=1, metavar="N", help="How many pictures.")] = 1000,
    seed: Annotated[int, typer.Option(metavar="S", help="The same seed gives the same pictures.")] = 0,
    tool: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="What draws: drawing, plantuml, graphviz or mermaid.", show_default="drawing"
        ),
    ] = None,
) -> None:
    """Draw labelled diagrams and look-alikes to train on."""
    from umlatlas.classifier.training.synthetic import generate

    progress = Progress(found=count)
    with progress_display("Drawing") as on_progress:
        for progress.done, _ in enumerate(generate(folder, count, seed=seed, tools=tool or ["drawing"]), 1):
            on_progress(progress)
    print(f"{counted(progress.done, 'picture')} in {folder}.")


def _places(labelled: list[Path] | None, atlas: Path | None, settings: Settings) -> list[Path]:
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
