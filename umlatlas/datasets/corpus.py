"""Rebuilding a labelled corpus from its manifest, which names each picture by repository and git blob."""

import asyncio
import csv
import io
import re
from collections import defaultdict
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from umlatlas.atomic import write_whole
from umlatlas.crawler.git import GitFailed, Repository
from umlatlas.crawler.sources import parse_source
from umlatlas.errors import UnreadableSource, UsageError, disk_failures
from umlatlas.records import Failure, OnProgress, Progress, Rebuilt
from umlatlas.settings import Settings
from umlatlas.spreadsheet import read_table

SHIPPED_MANIFEST = Path(__file__).with_name("corpus.csv")
_REPOSITORIES_AT_ONCE = 4

Row = dict[str, str]


def rebuild_corpus(manifest: Path | None, folder: Path, settings: Settings, on_progress: OnProgress) -> Rebuilt:
    """labels.csv lists the files that could be had. Run again, it fetches only the rest and keeps your edits."""
    rows = _read_manifest(manifest or SHIPPED_MANIFEST)
    if (listed := folder / "labels.csv").exists():
        corrected = {row["blob"]: row for row in _read_manifest(listed)}
        rows = list(({row["blob"]: row for row in rows} | corrected).values())
    missing: dict[str, list[Row]] = defaultdict(list)
    for row in rows:
        if not (folder / row["path"]).exists():
            missing[row["repo"]].append(row)
    progress = Progress(found=sum(map(len, missing.values())))
    failures: list[Failure] = []
    waiting = iter(missing.items())

    async def work() -> None:
        for repo, wanted in waiting:
            failures.extend(await _fetch(repo, wanted, folder, settings))
            progress.done += len(wanted)
            on_progress(progress)

    async def run() -> None:
        await asyncio.gather(*(work() for _ in range(_REPOSITORIES_AT_ONCE)))

    # In Jupyter, this thread already has an event loop.
    with disk_failures(f"write to {folder}"), ThreadPoolExecutor(1) as thread:
        thread.submit(asyncio.run, run()).result()
    present = [row for row in rows if (folder / row["path"]).exists()]
    table = io.StringIO()
    writer = csv.DictWriter(table, list({name: None for row in rows for name in row}), lineterminator="\n")
    writer.writeheader()
    writer.writerows(present)
    with disk_failures(f"write {listed}"):
        write_whole(listed, table.getvalue().encode())
    return Rebuilt(len(present), sorted(failures, key=lambda failure: (failure.source, failure.path)))


def _read_manifest(manifest: Path) -> list[Row]:
    rows = []
    for line, row in read_table(manifest, ("repo", "repo_path", "blob", "label")):
        row["blob"] = row["blob"].lower()
        if not re.fullmatch("[0-9a-f]{40}", row["blob"]):
            raise UsageError(f"{manifest}, line {line}: {row['blob']!r} is not a git blob id. Give all 40 hex digits.")
        extension = re.search(r"(\.\w{1,5})?$", row["repo_path"], re.ASCII)
        rows.append(row | {"path": f"images/{row['blob']}{extension[0].lower() if extension else ''}"})
    if not rows:
        raise UsageError(f"{manifest} lists no pictures. Give it a row for each.")
    return rows


async def _fetch(repo: str, rows: list[Row], folder: Path, settings: Settings) -> list[Failure]:
    source = parse_source(repo if "://" in repo else f"{settings.github_url}/{repo}", settings)
    paths = {row["blob"]: folder / row["path"] for row in rows}
    with TemporaryDirectory(prefix="umlatlas-") as scratch:
        try:
            repository = await _reached(source.location, source.secret(settings), Path(scratch))
            async for blob, data in _surviving(repository, list(paths)):
                write_whole(paths[blob], data)
            cause = "the repository no longer has it"
        except UnreadableSource as error:
            cause = str(error)
    return [Failure(row["repo_path"], cause, repo) for row in rows if not paths[row["blob"]].exists()]


async def _reached(location: str, secret: str | None, scratch: Path) -> Repository:
    try:
        await (repository := Repository(location, secret, scratch)).resolve()
    except GitFailed as error:
        if error.status // 100 != 3:
            raise
        await (repository := Repository(location, None, scratch, follows_redirects=True)).resolve()
    return repository


async def _surviving(repository: Repository, blobs: list[str]) -> AsyncIterator[tuple[str, bytes]]:
    """One blob that has gone fails its whole batch, so a failed batch is halved."""
    try:
        await repository.fetch_blobs(blobs)
    except UnreadableSource:
        for half in (blobs[: len(blobs) // 2], blobs[len(blobs) // 2 :]) if len(blobs) > 1 else ():
            async for found in _surviving(repository, half):
                yield found
        return
    async for blob, data in repository.read(blobs):
        if data is not None:
            yield blob, data
