"""crawl, read, worker, classify"""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from umlatlas.cli import options
from umlatlas.cli.accounting import print_stats
from umlatlas.cli.options import Data, Device, Json, Model, Workers, open_atlas
from umlatlas.cli.output import complain, complain_of_each, counted, plain, print_json, progress_display
from umlatlas.errors import UsageError
from umlatlas.records import CrawlReport, Failure, Verified

if TYPE_CHECKING:
    from umlatlas.crawler.plan import Plan

_INTERRUPTED = 130


def crawl(
    sources: options.Sources = None,
    lists: options.Lists = None,
    retry_failed: Annotated[
        bool, typer.Option("--retry-failed", help="The sources that `sources --failed` lists.")
    ] = False,
    data: Data = None,
    keep: options.Keep = None,
    depth: options.Depth = None,
    forks: options.Forks = False,
    wikis: options.Wikis = False,
    lfs: options.Lfs = False,
    sample: options.Sample = None,
    seed: options.SampleSeed = None,
    until: options.Until = None,
    max_time: options.MaxTime = None,
    max_disk: options.MaxDisk = None,
    queue: options.Queue = False,
    no_text: options.NoText = False,
    model: Model = None,
    device: Device = None,
    workers: Workers = None,
    json: Json = False,
) -> None:
    """Collect the UML diagrams in folders, repositories, documents and web sites."""
    switches = {"forks": forks or None, "wikis": wikis or None, "lfs": lfs or None}
    atlas = open_atlas(data, keep=keep, depth=depth, model=model, device=device, workers=workers, **switches)
    plan: Plan = {"lists": lists, "retry_failed": retry_failed, "sample": sample, "seed": seed}
    plan |= {"until": until, "max_time": max_time, "max_disk": max_disk, "text": not no_text}
    if queue:
        if model:
            raise UsageError("Each worker has its own model. Give --model to `umlatlas worker`.")
        run = atlas.enqueue(*sources or (), **plan)
        if json:
            print_json(run)
        else:
            print(f"Queued as run {run.id}. `umlatlas stats` shows how far the workers are.")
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
    raise typer.Exit(_INTERRUPTED if report.interrupted else bool(has_failed))


def _print_verified(manifest: Verified, json: bool) -> None:
    gone = [f"Gone: {each.path[:12]} {each.source}: {each.error}" for each in manifest.gone]
    complain_of_each(gone, len(gone), "--json")
    if not json:
        print(f"Verified the hashes of {manifest.verified:,} of the manifest's {counted(manifest.listed, 'picture')}.")
        print(f"For the data set itself: umlatlas export DIR --collection {shlex.quote(manifest.collection)}")


def _list_problems(report: CrawlReport) -> None:
    failures = [f"Failed: {failure.path}: {failure.error}" for failure in report.failures]
    complain_of_each(failures, report.failed, "`umlatlas stats --failed`")
    notes = [f"Note: {note}" for note in report.notes]
    complain_of_each(notes, len(notes), "`umlatlas sources --json`")
    unread = [f"Cannot read {source}: {cause}" for source, cause in report.failed_sources.items()]
    complain_of_each(unread, len(unread), "`umlatlas sources --failed`")
    if report.outcome != "done":
        complain(f"Stopped: {report.outcome}. The same command goes on from here.")


def read(
    models: Annotated[bool, typer.Option("--models", help="Read class and iStar diagrams into models too.")] = False,
    data: Data = None,
    workers: Workers = None,
    json: Json = False,
) -> None:
    """Read the words in the kept pictures that lack them. After a stop, it goes on where it was."""
    with open_atlas(data, workers=workers) as atlas, progress_display("Reading") as on_progress:
        done = atlas.read(on_progress, models=models)
    if json:
        print_json(done)
    else:
        also = f", and the structure of {counted(done.models, 'diagram')}" * models
        print(f"Read {'the text of ' * models}{counted(done.read, 'picture')}{also}.")
    complain_of_each([f"Failed: {each.path}: {each.error}" for each in done.failures], len(done.failures), "--json")


def worker(data: Data = None, model: Model = None, device: Device = None, workers: Workers = None) -> None:
    """Work on the crawls that `crawl --queue` hands to the cluster, until stopped."""
    open_atlas(data, model=model, device=device, workers=workers).work()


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
