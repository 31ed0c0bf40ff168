"""label, remove, reclassify, reindex"""

import sys
from typing import Annotated

import typer

from umlatlas.cli.finding import print_diagram
from umlatlas.cli.options import Data, Device, Id, Json, Model, Rater, Workers, open_atlas, setting, switch
from umlatlas.cli.output import complain, counted, plain, print_json, print_result, progress_display
from umlatlas.errors import UsageError
from umlatlas.records import Removed


def label(
    id: Id,
    type: Annotated[str, typer.Argument(metavar="TYPE", help="Such as class, use_case or not_uml.")],
    rater: Rater = None,
    vote: Annotated[bool, switch("Count it beside other raters' labels, as in a sample.", "--vote")] = False,
    data: Data = None,
    json: Json = False,
) -> None:
    """Set a diagram's type yourself. No model or crawl changes it afterwards."""
    with open_atlas(data) as atlas:
        atlas.review.label({id: type}, rater, vote=vote)
        print_diagram(atlas.show(id), json)


def remove(
    target: Annotated[
        str | None, typer.Argument(metavar="ID-or-SOURCE", help="An id, owner/name, org:NAME, a site or a folder.")
    ] = None,
    reason: Annotated[str, typer.Option(metavar="TEXT", help="A remark that --list shows.", show_default=False)] = "",
    dry_run: Annotated[bool, switch("Only count what would go.", "--dry-run")] = False,
    yes: Annotated[bool, switch("On a terminal, do not ask first.", "--yes", "-y")] = False,
    undo: Annotated[bool, switch("Let later crawls take it again.", "--undo")] = False,
    list_all: Annotated[bool, switch("List what is kept out.", "--list")] = False,
    data: Data = None,
    json: Json = False,
) -> None:
    """Delete an image, a repository or a site, with its bytes, and keep it out of later crawls."""
    if (target is None) != list_all or list_all + undo + dry_run > 1:
        raise UsageError("Name what to remove, with --dry-run or --undo if you like; or give --list alone.")
    with open_atlas(data) as atlas:
        if target is None or undo:
            for each in atlas.removals.all() if target is None else [atlas.removals.lift(target)]:
                said = f"Crawls may take {each.key} again." if undo else f"{each.removed}  {each.key}  {each.reason}"
                print_result(each, json, said.rstrip())
            return
        if sys.stdin.isatty() and sys.stdout.isatty() and not (yes or dry_run or json):
            typer.confirm(f"Remove {_described(atlas.remove(target, dry_run=True))}?", abort=True, err=True)
        done = atlas.remove(target, reason, dry_run=dry_run)
    what = _described(done)
    print_result(done, json, f"This would remove {what}." if dry_run else f"Removed {what}. It stays out.")
    if not (done.sightings or done.sources):
        complain(f"The atlas had nothing from {done.key}. `umlatlas sources` lists the addresses that it knows.")


def _described(done: Removed) -> str:
    parts = counted(done.images, "image"), counted(done.sightings, "sighting"), counted(done.labels, "label")
    return plain(f"{done.key}: {parts[0]}, {parts[1]} and {parts[2]}")


def reclassify(
    refetch: Annotated[bool, switch("Also fetch rejects whose pixels were not kept.", "--refetch")] = False,
    data: Data = None,
    keep: Annotated[list[str] | None, setting("keep", "TYPE")] = None,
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
    print_result({"indexed": number}, json, f"Indexed {counted(number, 'diagram')}.")
