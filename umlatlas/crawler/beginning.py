"""Putting a job on record: a new crawl, or the rest of the one that the same command left unfinished."""

import hashlib
import json
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from umlatlas.catalog import runs
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tasks import AT_ONCE, Tasks
from umlatlas.crawler.plan import Job, shaping_options
from umlatlas.crawler.sources import Source
from umlatlas.imaging.formats import printable

_LONGEST_BREAK = timedelta(days=7)


def begin_run(catalog: Catalog, job: Job, holder: str | None) -> int:
    """With no holder it is queued for workers, unless it is already."""
    options = shaping_options(job.settings) | {"sample": job.sample, "seed": job.seed}
    asked = [options | {"delay": None}, job.refetch, job.only, job.schedule]
    asked.append([(each.key, each.within) for each in job.sources])
    fingerprint = hashlib.sha256(json.dumps(asked).encode()).hexdigest()
    with catalog.writing() as connection:
        # A schedule always goes on, or one with a budget would never reach the end of its list.
        if crawl := runs.unfinished_crawl(connection, fingerprint, None if job.schedule else _LONGEST_BREAK):
            tasks = Tasks(crawl.id)
            tasks.reopen(connection)
            tasks.settle_sample(connection, job.sample)
        else:
            tasks = Tasks(runs.new_crawl(connection, fingerprint, options).id)
            tasks.add(connection, (task_row(source, job.seed, discovered=False) for source in job.sources))
        queued = (run.id for run in runs.open_runs(connection) if (run.crawl_id, run.holder) == (tasks.crawl_id, None))
        if not holder and (run_id := next(queued, None)):
            return int(run_id)
        about = {"title": printable(job.title), "schedule": job.schedule, "limits": asdict(job.limits)}
        return runs.new_run(connection, crawl_id=tasks.crawl_id, holder=holder, **about)


def task_row(source: Source, seed: int | None, discovered: bool) -> dict[str, Any]:
    """A source's rank depends on nothing but the seed and its name, so a larger sample holds every smaller one."""
    key, rank = printable(source.key), AT_ONCE
    if seed is not None and source.kind != "listing":
        name = "/".join(source.repository.split("/")[-2:]) + ".wiki" * source.is_wiki or key
        rank = int.from_bytes(hashlib.sha256(f"{seed} {name}".encode()).digest()[:7])
    return {"key": key, "kind": source.kind, "source": source.to_json(), "rank": rank, "discovered": discovered}


def source_row(source: Source) -> dict[str, Any]:
    names = {"key": printable(source.key), "location": printable(source.location)}
    is_open = source.location.startswith(("http://", "https://", "git://")) and not source.credentials
    return names | {
        "kind": source.kind,
        "named": source.to_json(),
        "repository": source.repository or None,
        "is_open": is_open,
    }
