"""crawl, read, worker, classify"""

import shlex
from pathlib import Path
from typing import Annotated, Unpack

import typer

from umlatlas.cli import INTERRUPTED
from umlatlas.cli.accounting import print_stats
from umlatlas.cli.options import Data, Device, Json, Model, Workers, open_atlas, switch, unpacked
from umlatlas.cli.output import complain, complain_of_each, counted, plain, print_json, print_result, progress_display
from umlatlas.cli.planning import PlanFlags, Queue, Sources, atlas_and_plan
from umlatlas.errors import UsageError
from umlatlas.records import CrawlReport, Failure, Verified

_LIST_SUFFIXES = ".txt", ".csv", ".tsv"


@unpacked
def crawl(
    sources: Sources = None,
    retry_failed: Annotated[
        bool, switch("Also crawl the sources that `sources --failed` lists.", "--retry-failed")
    ] = False,
    queue: Queue = False,
    data: Data = None,
    model: Model = None,
    device: Device = None,
    workers: Workers = None,
    json: Json = False,
    **flags: Unpack[PlanFlags],
) -> None:
    """Collect the UML diagrams in folders, repositories, documents and web sites."""
    atlas, plan = atlas_and_plan(data, flags, model=model, device=device, workers=workers)
    plan["retry_failed"] = retry_failed
    if queue:
        if model:
            raise UsageError("Each worker has its own model. Give --model to `umlatlas worker`.")
        run = atlas.enqueue(*sources or (), **plan)
        print_result(run, json, f"Queued as run {run.id}. `umlatlas stats` shows how far the workers are.")
        return
    with progress_display("Crawling") as on_progress:
        report = atlas.crawl(*sources or (), on_progress=on_progress, **plan)
    if json:
        print_json(report)
    else:
        print_stats(report)
        work = f"{report.downloaded:,} fetched, {report.decoded:,} decoded and {report.read:,} read"
        print(f"{work} in {report.seconds:.1f} s.")
    _list_problems(report)
    if report.manifest:
        _print_verified(report.manifest, json)
    has_failed = report.failed_sources or (report.manifest and report.manifest.gone)
    raise typer.Exit(INTERRUPTED if report.interrupted else bool(has_failed))


def _print_verified(manifest: Verified, json: bool) -> None:
    gone = [f"Gone: {each.path[:12]} {each.source}: {each.error}" for each in manifest.gone]
    complain_of_each(gone, len(gone), "--json")
    if not json:
        print(f"Verified the hashes of {manifest.verified:,} of the manifest's {counted(manifest.listed, 'picture')}.")
        print(f"For the data set itself: umlatlas export DIR --collection {shlex.quote(manifest.collection)}")


def _list_problems(report: CrawlReport) -> None:
    failures = [f"Failed: {failure.path}: {failure.error}" for failure in report.failures]
    complain_of_each(failures, report.failed, "`umlatlas stats --failed`")
    if any(failure.path.lower().endswith(_LIST_SUFFIXES) for failure in report.failures):
        complain("To crawl the sources that a file lists, put --from before it.")
    elif failures:
        complain("The next crawl tries again those that could not be fetched or decoded.")
    notes = [f"Note: {note}" for note in report.notes]
    complain_of_each(notes, len(notes), "`umlatlas sources --json`")
    unread = [f"Cannot read {source}: {cause}" for source, cause in report.failed_sources.items()]
    complain_of_each(unread, len(unread), "`umlatlas sources --failed`")
    if unread:
        complain("Correct the source, or try again with `umlatlas crawl --retry-failed` once the cause is gone.")
    if report.outcome != "done":
        complain(f"Stopped: {report.outcome}. The same command goes on from here.")
    elif not report.seen and not unread:
        complain("No picture was found. `umlatlas sources` shows what was crawled.")


def read(
    models: Annotated[bool, switch("Read class and iStar diagrams into models too.", "--models")] = False,
    data: Data = None,
    workers: Workers = None,
    json: Json = False,
) -> None:
    """Read the words in the kept pictures that lack them. After a stop, it goes on where it was."""
    with open_atlas(data, workers=workers) as atlas, progress_display("Reading") as on_progress:
        done = atlas.read(on_progress, models=models)
    also = f", and the structure of {counted(done.models, 'diagram')}" * models
    print_result(done, json, f"Read {'the text of ' * models}{counted(done.read, 'picture')}{also}.")
    complain_of_each([f"Failed: {each.path}: {each.error}" for each in done.failures], len(done.failures), "--json")
    if done.failures:
        complain("`umlatlas read` tries them again.")


def worker(data: Data = None, model: Model = None, device: Device = None, workers: Workers = None) -> None:
    """Work on the crawls that `crawl --queue` hands to the cluster, until stopped."""
    open_atlas(data, model=model, device=device, workers=workers).work()


def classify(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH", help="Image files, or folders of them.")],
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
        complain("There are no image files there. For the pictures in documents or a repository, use `umlatlas crawl`.")
    raise typer.Exit(not all(path.exists() for path in paths))
