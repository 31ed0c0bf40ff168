"""export"""

import signal
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from umlatlas.cli import options
from umlatlas.cli.options import Data, Json, open_atlas
from umlatlas.cli.output import complain, counted, print_json, print_table, progress_display


class Format(StrEnum):
    imagefolder = "imagefolder"
    parquet = "parquet"
    webdataset = "webdataset"
    manifest = "manifest"


def _option(panel: str, help: str, *names: str, **details: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel=panel, **details)


_SIZE, _SPLITS, _PIXELS, _CITING = "Size", "Splits", "Pixels", "Publishing"


def export(
    context: typer.Context,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    text: options.Words = None,
    format: Annotated[
        Format, typer.Option(help="A manifest has links and hashes, and no pixels.")
    ] = Format.imagefolder,
    collection: Annotated[str | None, typer.Option(metavar="NAME", help="Only diagrams in this collection.")] = None,
    like: options.Like = None,
    type: options.Types = None,
    licence: options.Licences = None,
    source: options.Origins = None,
    owner: options.Owners = None,
    language: options.Languages = None,
    size: options.Sizes = None,
    year: options.Years = None,
    min_confidence: options.MinConfidence = None,
    since: options.Since = None,
    before: options.Before = None,
    reviewed: options.Reviewed = None,
    max_per_repository: Annotated[int | None, _option(_SIZE, "At most N at random from each.", metavar="N")] = None,
    max_per_type: Annotated[int | None, _option(_SIZE, "At most N at random of each.", metavar="N")] = None,
    limit: Annotated[int | None, _option(_SIZE, "The N best hits.", "--limit", "-n", metavar="N")] = None,
    balance: Annotated[bool, _option(_SIZE, "As many of each type as the rarest has.", "--balance")] = False,
    split: Annotated[
        str | None,
        _option(_SPLITS, "Train/validation/test, train/test, or none.", metavar="SHARES", show_default="80/10/10"),
    ] = None,
    seed: Annotated[int | None, _option(_SPLITS, "For splits and caps.", metavar="S", show_default="0")] = None,
    resize: Annotated[
        int | None, _option(_PIXELS, "Flatten, and shrink to this longer side.", metavar="PIXELS")
    ] = None,
    flatten: Annotated[bool, _option(_PIXELS, "Make every picture an opaque, upright RGB PNG.", "--flatten")] = False,
    models: Annotated[bool, typer.Option("--models", help="Add the models that have been read, as JSON.")] = False,
    private: Annotated[bool, _option(_CITING, "Take private repositories, and name local files.", "--private")] = False,
    name: Annotated[str | None, _option(_CITING, "The data set's title.", metavar="TITLE")] = None,
    author: Annotated[list[str] | None, _option(_CITING, "Whom to cite: 'Family, Given'.", metavar="NAME")] = None,
    url: Annotated[str | None, _option(_CITING, "Where it will be published.", "--url", metavar="URL")] = None,
    data: Data = None,
    workers: options.Workers = None,
    json: Json = False,
) -> None:
    """Write a search or a collection as a data set, with splits, a data card and attribution."""
    from umlatlas.datasets.options import ExportOptions

    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the unfinished folder is cleared away
    asked: Any = {key: value for key, value in context.params.items() if key in ExportOptions.__optional_keys__}
    with open_atlas(data, workers=workers) as atlas, progress_display("Exporting") as on_progress:
        done = atlas.export(folder, " ".join(text or ()), like=like, on_progress=on_progress, **asked)
    if json:
        print_json(done)
    else:
        print_table(("", "", ""), ((f"{-each.lost or '':>9}", f"{each.left:>9}", each.reason) for each in done.steps))
        sizes = {split: sum(labels.values()) for split, labels in done.splits.items()}
        shares = ", ".join(f"{split} {size:,} ({size / done.exported:.0%})" for split, size in sizes.items())
        print(f"Exported {counted(done.exported, 'diagram')} to {done.folder}: {shares}.")
    for note in done.notes:
        complain(note)
