"""label, reclassify, reindex"""

from typing import Annotated

import typer

from umlatlas.cli.finding import print_diagram
from umlatlas.cli.options import Data, Device, Id, Json, Keep, Model, Workers, open_atlas
from umlatlas.cli.output import complain, counted, plain, print_json, progress_display


def label(
    id: Id,
    type: Annotated[str, typer.Argument(metavar="TYPE", help="Such as class, use_case or other_diagram.")],
    rater: Annotated[str | None, typer.Option(help="Who gives the label.", show_default="your login")] = None,
    data: Data = None,
    json: Json = False,
) -> None:
    """Set a diagram's type yourself. No model or crawl changes it afterwards."""
    with open_atlas(data) as atlas:
        print_diagram(atlas.label(id, type, rater), json)


def reclassify(
    refetch: Annotated[bool, typer.Option("--refetch", help="Also fetch rejects whose pixels were not kept.")] = False,
    data: Data = None,
    keep: Keep = None,
    model: Model = None,
    device: Device = None,
    workers: Workers = None,
    json: Json = False,
) -> None:
    """Apply a new model to an atlas. People's labels stay."""
    atlas = open_atlas(data, keep=keep, model=model, device=device, workers=workers)
    with atlas, progress_display("Classifying") as on_progress:
        done = atlas.reclassify(refetch=refetch, on_progress=on_progress)
    if json:
        print_json(done)
    else:
        print(f"{done.model} judged {counted(done.judged, 'stored image')} and changed the type of {done.changed:,}.")
        if refetch:
            print(f"{counted(done.refetched, 'reject')} fetched and judged again.")
        if done.without_pixels:
            remedy = "their sources no longer have them" if refetch else "--refetch fetches their pixels"
            print(f"{counted(done.without_pixels, 'reject')} left with an older verdict: {remedy}.")
    for failure in done.failures:
        complain(plain(f"Cannot read {failure.path}: {failure.error}"))
    raise typer.Exit(bool(done.failures))


def reindex(data: Data = None, json: Json = False) -> None:
    """Build the search index again from the catalog."""
    with open_atlas(data) as atlas, progress_display("Indexing") as on_progress:
        atlas.reindex(on_progress)
        number = atlas.search(limit=0).total
    if json:
        print_json({"indexed": number})
    else:
        print(f"Indexed {counted(number, 'diagram')}.")
