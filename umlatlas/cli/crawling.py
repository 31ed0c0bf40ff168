"""crawl, classify"""

from pathlib import Path
from typing import Annotated

import typer

from umlatlas.cli.finding import print_stats
from umlatlas.cli.options import Data, Device, Json, Keep, Model, Workers, open_atlas
from umlatlas.cli.output import complain, plain, print_json, progress_display
from umlatlas.records import CrawlReport, Failure

_MOST_LISTED = 20
_INTERRUPTED = 130


def crawl(
    sources: Annotated[
        list[str], typer.Argument(metavar="SOURCE...", help="A folder, a file, owner/name, a git URL or a web address.")
    ],
    data: Data = None,
    keep: Keep = None,
    depth: Annotated[int | None, typer.Option(help="Links to follow from a start page.", show_default="8")] = None,
    no_text: Annotated[bool, typer.Option("--no-text", help="Do not read the words inside pictures.")] = False,
    model: Model = None,
    device: Device = None,
    workers: Workers = None,
    json: Json = False,
) -> None:
    """Collect the UML diagrams in folders, git repositories and web sites."""
    atlas = open_atlas(data, keep=keep, depth=depth, model=model, device=device, workers=workers)
    with progress_display("Crawling") as on_progress:
        report = atlas.crawl(*sources, on_progress=on_progress)
    if json:
        print_json(report)
    else:
        print_stats(report)
        print(f"{report.downloaded:,} fetched and {report.decoded:,} decoded in {report.seconds:.1f} s.")
    _list_problems(report)
    raise typer.Exit(_INTERRUPTED if report.interrupted else bool(report.failed_sources))


def _list_problems(report: CrawlReport) -> None:
    for failure in report.failures[:_MOST_LISTED]:
        complain(plain(f"Failed: {failure.path}: {failure.error}"))
    if report.failed > _MOST_LISTED:
        complain(f"... and {report.failed - _MOST_LISTED:,} more, which `umlatlas stats --failed` lists.")
    for note in report.notes[-_MOST_LISTED:]:
        complain(plain(f"Note: {note}"))
    for source, cause in report.failed_sources.items():
        complain(plain(f"Cannot read {source}: {cause}"))
    if report.interrupted:
        complain("Stopped. The same command goes on from here.")


def classify(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Image files, or folders of them.")],
    model: Model = None,
    device: Device = None,
    workers: Workers = None,
    json: Json = False,
) -> None:
    """Say what type of diagram each picture is. Needs no atlas."""
    answered = False
    for answer in open_atlas(model=model, device=device, workers=workers).classify(*paths):
        answered = True
        if json:
            print_json({"path": answer.path, "error": answer.error} if isinstance(answer, Failure) else answer)
        elif isinstance(answer, Failure):
            print(f"{'unreadable':26} {plain(answer.path)}: {plain(answer.error)}")
        else:
            print(f"{answer.type:20} {answer.confidence:5.2f} {plain(answer.path)}")
    if not answered:
        complain("There are no image files there.")
    raise typer.Exit(not all(path.exists() for path in paths))
