"""review next, sample, samples, report, export, import, undo"""

from pathlib import Path
from typing import Annotated

import typer

from umlatlas.cli.options import Data, Json, Rater, open_atlas, switch
from umlatlas.cli.output import (
    complain,
    complain_of_each,
    counted,
    plain,
    print_json,
    print_result,
    print_table,
    progress_display,
)
from umlatlas.records import Estimate, ReviewReport, Sample, Stratum

app = typer.Typer(no_args_is_help=True, help="Check labels, alone or blind with others. `serve` has the page for it.")

SampleName = Annotated[str | None, typer.Option("--sample", metavar="NAME", help="Only this sample.")]
_MOST_LISTED = 20


@app.command("next")
def next_pictures(
    sample: SampleName = None,
    rater: Rater = None,
    type: Annotated[
        str | None, typer.Option("--type", "-t", metavar="TYPE", help="Only those that the model gave this type.")
    ] = None,
    disputed: Annotated[bool, switch("List the disagreements to settle instead.", "--disputed")] = False,
    limit: Annotated[int, typer.Option("--limit", "-n", min=0, metavar="N", help="The most to show.")] = 20,
    data: Data = None,
    json: Json = False,
) -> None:
    """List the pictures to look at next: the least certain, or what a rater has left of a sample."""
    with open_atlas(data) as atlas:
        queue = atlas.review.queue(limit, type=type, sample=sample, rater=rater, disputed=disputed)
    for each in queue.pictures:
        guesses = (f"{name} {share:.2f}" for name, share in each.probabilities.items())
        print_result(each, json, f"{each.id[:12]}  {_said(each.labels) or ', '.join(guesses)}".rstrip())
    complain(f"{counted(queue.left, 'picture')} to review.")


@app.command()
def sample(
    name: Annotated[str, typer.Argument(metavar="NAME", help="What the sample is called.")],
    size: Annotated[int, typer.Option(metavar="N", help="How many pictures.")] = 200,
    seed: Annotated[int, typer.Option(metavar="S", help="The same atlas and seed give the same sample.")] = 0,
    suggest: Annotated[bool, switch("Show raters the model's verdict.", "--suggest")] = False,
    unlabelled: Annotated[
        bool, switch("Only pictures with no label yet, to test a model trained on the rest.", "--unlabelled")
    ] = False,
    fetch: Annotated[bool, switch("Draw from all rejects, and crawl for their pixels.", "--fetch")] = False,
    delete: Annotated[bool, switch("Delete the sample instead. Its labels stay.", "--delete")] = False,
    data: Data = None,
    json: Json = False,
) -> None:
    """Draw a stratified random sample of kept pictures and rejects, for raters to label blind."""
    with open_atlas(data) as atlas:
        if delete:
            atlas.review.delete_sample(name)
            complain(f"Deleted the sample {name}.")
            return
        with progress_display("Fetching") as on_progress:
            drawn = atlas.review.sample(
                name, size, seed=seed, suggests=suggest, unlabelled=unlabelled, fetch=fetch, on_progress=on_progress
            )
    said = f"Drew {drawn.size:,} of {counted(sum(drawn.strata.values()), 'picture')} as {drawn.name}."
    next_step = "Label them at /review of `umlatlas serve`, or in a sheet from `umlatlas review export --blank`."
    print_result(drawn, json, said, next_step)


@app.command()
def samples(data: Data = None, json: Json = False) -> None:
    """List the samples, and how far each rater is."""
    with open_atlas(data) as atlas:
        drawn = atlas.review.samples()
    if json:
        for each in drawn:
            print_json(each)
    elif not drawn:
        complain("There are no samples. Draw one with `umlatlas review sample NAME`.")
    else:
        print_table(("sample", "size", "seed", "drawn", "labelled"), map(_sample_row, drawn))


def _sample_row(each: Sample) -> tuple[object, ...]:
    return each.name, each.size, each.seed, each.drawn, ", ".join(f"{name} {n:,}" for name, n in each.raters.items())


@app.command()
def report(
    sample: Annotated[
        str | None, typer.Argument(metavar="SAMPLE", help="A sample's name. Without one, all labels count.")
    ] = None,
    data: Data = None,
    json: Json = False,
) -> None:
    """Report how far the raters agree; for a sample, also the atlas's precision and recall."""
    with open_atlas(data) as atlas:
        found = atlas.review.report(sample)
    if json:
        print_json(found)
        return
    print(f"{counted(found.labelled, 'picture')} labelled. Brackets hold 95% intervals.")
    _print_estimates(found)
    if agreed := found.agreement:
        kappa = agreed.kappa and f"{agreed.kappa.value:.2f} [{agreed.kappa.low:.2f}, {agreed.kappa.high:.2f}]"
        shared = f"agree on {agreed.observed:.1%} of {counted(agreed.pictures, 'picture')}"
        print(plain(f"{', '.join(agreed.raters)} {shared}. Kappa ({agreed.method}): {kappa or 'undefined'}."))
    if unsettled := [each for each in found.disagreements if not each.settled]:
        print(f"\n{counted(len(unsettled), 'disagreement')} to settle, on the page or with `umlatlas label ID TYPE`:")
        print_table(("", ""), ((each.id[:12], _said(each.labels)) for each in unsettled[:_MOST_LISTED]))
    for note in found.notes:
        complain(note)


def _print_estimates(found: ReviewReport) -> None:
    if not found.precision:
        return
    figures = {
        "precision (kept pictures that are of a kept type)": found.precision,
        "precision (kept pictures with the right type)": found.type_precision,
        "recall (diagrams that were kept)": found.recall,
    }
    print_table(("", ""), ((name, _percent(estimate)) for name, estimate in figures.items()))
    for headings, strata in (
        (("type", "right", "precision"), found.by_type),
        (("rejects", "diagrams", "share"), found.missed),
    ):
        if strata:
            print()
            print_table(
                (headings[0], "in the atlas", "labelled", *headings[1:]), map(_stratum_row, strata, strata.values())
            )
    print()


def _stratum_row(name: str, each: Stratum) -> tuple[object, ...]:
    return name, f"{each.population:,}", f"{each.labelled:,}", f"{each.hits:,}", _percent(each.share)


def _percent(estimate: Estimate | None) -> str:
    return f"{estimate.value:.1%} [{estimate.low:.1%}, {estimate.high:.1%}]" if estimate else "unknown"


def _said(labels: dict[str, str]) -> str:
    return ", ".join(f"{rater}: {label}" for rater, label in labels.items())


@app.command("export")
def export_labels(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A new CSV file.")],
    sample: SampleName = None,
    blank: Annotated[bool, switch("A sample's pictures with no labels, to fill in.", "--blank")] = False,
    data: Data = None,
) -> None:
    """Write the labels, with their raters and times, as CSV."""
    with open_atlas(data) as atlas:
        atlas.review.export_labels(file, sample, blank=blank)
    complain(f"Wrote {file}.")


@app.command("import")
def import_labels(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV with the columns id and label.")],
    rater: Rater = None,
    data: Data = None,
    json: Json = False,
) -> None:
    """Take labels from CSV. Those that the atlas has already are passed over."""
    with open_atlas(data) as atlas:
        done = atlas.review.import_labels(file, rater)
    print_result(
        done, json, f"Imported {counted(done.labels, 'label')}, and passed over {done.unchanged:,} that the atlas had."
    )
    if done.disputed:
        complain(f"{counted(done.disputed, 'disagreement')} to settle, which `umlatlas review report` lists.")
    complain_of_each([f"Passed over {each.source}: {each.error}" for each in done.unknown], len(done.unknown), "--json")
    raise typer.Exit(bool(done.unknown))


@app.command()
def undo(data: Data = None, json: Json = False) -> None:
    """Take back the latest label, screenful or import, whoever gave it."""
    with open_atlas(data) as atlas:
        done = atlas.review.undo()
    print_result(done, json, f"Took back {counted(done.labels, 'label')}.")
