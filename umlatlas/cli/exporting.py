"""export"""

import signal
from pathlib import Path
from typing import Annotated, Unpack

import typer

from umlatlas.cli.options import Data, FilterFlags, Json, Like, Words, Workers, open_atlas, panel, switch, unpacked
from umlatlas.cli.output import complain, counted, print_json, print_table, progress_display

_size, _splits, _pixels, _publishing = map(panel, ("Size", "Splits", "Pixels", "Publishing"))


class ExportFlags(FilterFlags):
    collection: Annotated[str | None, typer.Option(metavar="NAME", help="Only the diagrams in this collection.")]
    models: Annotated[bool, switch("Add the models that have been read, as JSON.", "--models")]
    max_per_repository: Annotated[int | None, _size("At most N from each repository, at random.", metavar="N")]
    max_per_type: Annotated[int | None, _size("At most N of each type, at random.", metavar="N")]
    limit: Annotated[int | None, _size("Only the N best hits.", "--limit", "-n", metavar="N")]
    balance: Annotated[bool, _size("As many of each type as the rarest has.", "--balance")]
    split: Annotated[
        str | None, _splits("Train/validation/test, train/test, or none.", metavar="SHARES", show_default="80/10/10")
    ]
    seed: Annotated[int | None, _splits("Fixes the splits and the random choices.", metavar="S", show_default="0")]
    resize: Annotated[int | None, _pixels("Flatten, and shrink to this longer side.", metavar="PIXELS")]
    flatten: Annotated[bool, _pixels("Make every picture an opaque, upright RGB PNG.", "--flatten")]
    private: Annotated[bool, _publishing("Take private repositories too, and name local files.", "--private")]
    name: Annotated[str | None, _publishing("The data set's title.", metavar="TITLE")]
    author: Annotated[list[str] | None, _publishing("Whom to cite, as 'Family, Given'.", metavar="NAME")]
    url: Annotated[str | None, _publishing("Where it will be published.", "--url", metavar="URL")]


@unpacked
def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    text: Words = None,
    format: Annotated[
        str, typer.Option(metavar="NAME", help="imagefolder, parquet, webdataset, or manifest: links and no pixels.")
    ] = "imagefolder",
    like: Like = None,
    data: Data = None,
    workers: Workers = None,
    json: Json = False,
    **flags: Unpack[ExportFlags],
) -> None:
    """Write a search or a collection as a data set, with splits, a data card and attribution."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the unfinished folder is cleared away
    with open_atlas(data, workers=workers) as atlas, progress_display("Exporting") as on_progress:
        done = atlas.export(folder, " ".join(text or ()), format=format, like=like, on_progress=on_progress, **flags)
    if json:
        print_json(done)
    else:
        print_table(("", "", ""), ((f"{-each.lost or '':>9}", f"{each.left:>9}", each.reason) for each in done.steps))
        sizes = {split: sum(labels.values()) for split, labels in done.splits.items()}
        shares = ", ".join(f"{split} {size:,} ({size / done.exported:.0%})" for split, size in sizes.items())
        print(f"Exported {counted(done.exported, 'diagram')} to {done.folder}: {shares}.")
    for note in done.notes:
        complain(note)
