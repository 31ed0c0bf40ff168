"""A crawl from a manifest: it takes only files with the listed hashes, and says which could not be had."""

import re
from collections import Counter
from collections.abc import Iterable
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import sqlalchemy as sa

from umlatlas.catalog.database import upsert
from umlatlas.catalog.erasing import erase_removed_entries
from umlatlas.catalog.labels import NewLabel, record_labels
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.removals import is_removed
from umlatlas.catalog.tables import collections, groups, images, members, now, sightings, sources
from umlatlas.crawler.launch import run_crawl
from umlatlas.crawler.plan import Plan, job_with, several
from umlatlas.crawler.sources import WHOLE, Source, merged, parse_source, source_of_link
from umlatlas.curation.names import LONGEST_NAME
from umlatlas.datasets.entries import Entry
from umlatlas.datasets.manifest import MANIFEST, digest_of, manifest_at, read_manifest
from umlatlas.errors import UsageError
from umlatlas.records import CrawlReport, Failure, OnProgress, StrPath, Verified
from umlatlas.settings import Settings

_LIST = upsert(members, ("collection", "image_id"), keeping=("included",))
_WITH_IMAGE = members.join(images, images.c.id == members.c.image_id)


def manifest_in(plan: Plan) -> Path | None:
    lists = [Path(each).expanduser() for each in several(plan.get("lists"))]
    if not (manifests := list(filter(None, map(manifest_at, lists)))):
        return None
    if len(lists) > 1 or plan.get("retry_failed") or plan.get("sample") or plan.get("until"):
        raise UsageError(
            "A manifest is crawled alone and whole: without other lists, --sample, --until or --retry-failed."
        )
    return manifests[0]


def rebuild(
    settings: Settings, file: Path, beside: Iterable[StrPath], plan: Plan, on_progress: OnProgress
) -> CrawlReport:
    """The sources `beside` it are searched for the listed files too."""
    entries, named = read_manifest(file), [parse_source(str(each), settings) for each in beside]
    job = job_with(settings if named else replace(settings, depth=0), [], [file.name], plan)
    with closing(Catalog(settings, create=True)) as catalog:
        job = replace(job, only=(name := _collected(catalog, file, entries)))
        pinned = _sources((each["url"] for each in _sought(catalog, name, entries)), settings)
        report = run_crawl(replace(job, sources=merged([*named, *pinned])), on_progress)
        if report.outcome == "done" and (others := _elsewhere(_sought(catalog, name, entries), settings)):
            report = _together(report, run_crawl(replace(job, sources=others), on_progress))
        lacking = _lacking(catalog, name, entries)
        _take_over_labels(catalog, name, settings.kept_types | {each["label"] for each in entries})
        with catalog.reading() as connection:
            gone = [Failure(each["id"], _cause(connection, each, settings), each["url"]) for each in lacking]
    verified = Verified(name, len(entries), len(entries) - len(lacking), gone if report.outcome == "done" else [])
    return replace(report, manifest=verified, failed_sources=report.failed_sources if lacking else {})


def _collected(catalog: Catalog, file: Path, entries: list[Entry]) -> str:
    """The name of the collection that holds them: that of the file, or of its folder."""
    digest, words = (
        digest_of(entries),
        re.findall(r"\w[\w.-]*", file.resolve().parent.name if file.name == MANIFEST else file.stem),
    )
    name = "-".join(words)[: LONGEST_NAME - 9] or "manifest"
    with catalog.writing() as connection:
        if before := connection.scalar(sa.select(collections.c.name).where(collections.c.manifest == digest)):
            name = str(before)
        else:
            if connection.scalar(sa.select(collections.c.name).where(collections.c.name == name)):
                name = f"{name}-{digest[:8]}"
            connection.execute(sa.insert(collections).values(name=name, manifest=digest, saved=now()))
        rows = [{"collection": name, "image_id": each["id"], "included": True, "entry": each} for each in entries]
        connection.execute(_LIST, rows)  # again each time, since a removal may have been lifted
        erase_removed_entries(connection)
    return name


def _lacking(catalog: Catalog, name: str, entries: list[Entry]) -> list[Entry]:
    had = sa.select(images.c.id).select_from(_WITH_IMAGE).where(members.c.collection == name, images.c.stored)
    with catalog.reading() as connection:
        present = set(connection.scalars(had))
    return [each for each in entries if each["id"] not in present]


def _sought(catalog: Catalog, name: str, entries: list[Entry]) -> list[Entry]:
    """Those lacking, as the catalog has them: with no link to anything that was removed."""
    lacking = {each["id"] for each in _lacking(catalog, name, entries)}
    listed = sa.select(members.c.entry).where(members.c.collection == name, members.c.entry.is_not(None))
    with catalog.reading() as connection:
        return [each for each in connection.scalars(listed.order_by(members.c.image_id)) if each["id"] in lacking]


def _sources(links: Iterable[str], settings: Settings) -> list[Source]:
    return list(filter(None, (_source(link, settings) for link in links)))


def _elsewhere(lacking: list[Entry], settings: Settings) -> list[Source]:
    """Its mirrors, and the same path on the default branch, in case the history was rewritten."""
    mirrors = _sources((link for each in lacking for link in each["mirrors"].split()), settings)
    pinned = (source for source in _sources((each["url"] for each in lacking), settings) if source.kind == "git")
    return merged([*mirrors, *(replace(each, within=(f"HEAD/{each.within[0].partition('/')[2]}",)) for each in pinned)])


def _source(link: str, settings: Settings) -> Source | None:
    """A link names one file. It never starts a crawl of a folder, a repository or a list of them."""
    with suppress(UsageError):
        source = source_of_link(link, settings)
        is_a_file = {"web": True, "git": WHOLE not in source.within, "folder": not Path(source.location).is_dir()}
        return source if is_a_file.get(source.kind) else None
    return None


def _together(first: CrawlReport, second: CrawlReport) -> CrawlReport:
    counts = ("seen", "kept", "duplicates", "rejected", "failed", "downloaded", "decoded", "read", "seconds")
    added = {name: getattr(first, name) + getattr(second, name) for name in (*counts, "failures", "notes")}
    by_type = dict((Counter(first.by_type) + Counter(second.by_type)).most_common())
    return replace(second, **added, by_type=by_type, failed_sources=first.failed_sources | second.failed_sources)


def _take_over_labels(catalog: Catalog, name: str, kept_types: frozenset[str]) -> None:
    """Those of people, for pictures that nobody has labelled here."""
    unlabelled = sa.select(members.c.entry).select_from(_WITH_IMAGE).join(groups, groups.c.id == images.c.group_id)
    with catalog.writing() as connection:
        entries = connection.scalars(unlabelled.where(members.c.collection == name, ~groups.c.reviewed))
        rater = f"manifest {name}".lower()[:LONGEST_NAME]
        new = [
            NewLabel(each["id"], each["label"], rater) for each in entries if each and each["labelled_by"] == "person"
        ]
        record_labels(connection, new, kept_types)


def _cause(connection: sa.Connection, entry: Entry, settings: Settings) -> str:
    if is_removed(connection, [entry["url"]], entry["id"]):
        return "it was removed from this atlas"
    if not entry["url"]:
        return "it came from a local file; name its folder beside the manifest"
    if not (source := _source(entry["url"], settings)):
        return "its link is not that of one file"
    is_here = sources.c.key == source.key
    failure = sa.select(sightings.c.error).join(sources).where(is_here, sightings.c.error.is_not(None))
    if source.kind == "git":
        failure = failure.where(sightings.c.path == source.within[0].partition("/")[2])
    unreadable = sa.select(images.c.error).where(images.c.id == entry["id"])
    causes = (
        connection.scalar(each.limit(1)) for each in (unreadable, failure, sa.select(sources.c.error).where(is_here))
    )
    return next(filter(None, causes), "its link no longer leads to a file with this hash")
