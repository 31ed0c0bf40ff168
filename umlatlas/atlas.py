"""The object that the command line and Python programs both use.

Methods import what they need when called, so that no command waits for the libraries of another.
"""

import getpass
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from os import fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from umlatlas.labels import LABELS, known_label
from umlatlas.records import (
    Classified,
    CrawlReport,
    Diagram,
    Failure,
    OnProgress,
    Reclassified,
    Results,
    Run,
    Stats,
    StrPath,
    TriedSource,
    unwatched,
)
from umlatlas.settings import load_settings

if TYPE_CHECKING:
    from umlatlas.catalog.opening import Catalog
    from umlatlas.crawler.plan import Plan
    from umlatlas.indexer.finder import Finder
    from umlatlas.jobs.schedules import Schedules


class Atlas:
    def __init__(self, data: StrPath | None = None, **settings: Any) -> None:
        """The atlas in the folder `data`. Any setting can be given by name; nothing is opened until it is needed."""
        self.settings = load_settings(data=None if data is None else fspath(data), **settings)

    def crawl(self, *sources: StrPath, on_progress: OnProgress = unwatched, **plan: Unpack["Plan"]) -> CrawlReport:
        """Take in what is new in folders, repositories and web sites. Makes the atlas if there is none."""
        from umlatlas.crawler.launch import run_crawl
        from umlatlas.crawler.plan import job_for

        return run_crawl(job_for(self.settings, sources, plan), on_progress)

    def enqueue(self, *sources: StrPath, **plan: Unpack["Plan"]) -> Run:
        """Hand a crawl to the cluster's workers, and return at once."""
        from umlatlas.crawler.plan import job_for
        from umlatlas.jobs.cluster import enqueue

        return enqueue(job_for(self.settings, sources, plan))

    def work(self) -> None:
        """Be one of the cluster's workers, until stopped."""
        from umlatlas.jobs.cluster import work

        work(self.settings)

    @cached_property
    def schedules(self) -> "Schedules":
        from umlatlas.jobs.schedules import Schedules

        return Schedules(self.settings)

    def classify(self, *paths: StrPath) -> Iterator[Classified | Failure]:
        """The type of each file, and of each image in each folder. Needs no atlas."""
        from umlatlas.pipelines.classify import classify_paths

        return classify_paths([Path(path).expanduser() for path in paths], self.settings)

    def search(self, text: str = "", *, type: str | Iterable[str] = (), limit: int = 20, offset: int = 0) -> Results:
        """Kept diagrams whose paths or surrounding words hold every word of `text`, best first."""
        query = self._finder.query(text, type)
        return Results(list(self._finder.hits(query, limit, offset)), self._finder.index.count(query))

    def export(
        self, folder: StrPath, text: str = "", *, type: str | Iterable[str] = (), limit: int | None = None
    ) -> int:
        """Write what `search` would find as an imagefolder. Returns the number of diagrams."""
        from umlatlas.datasets.imagefolder import export_imagefolder

        hits = self._finder.hits(self._finder.query(text, type), limit)
        return export_imagefolder(hits, Path(folder))

    def show(self, id: str) -> Diagram:
        """The record of the image with this id, or with an id that starts so. Any copy's id gives the best copy."""
        from umlatlas.catalog.diagrams import group_id_of, load_diagrams

        with self.catalog.reading() as connection:
            return load_diagrams(connection, self.catalog.files, [group_id_of(connection, id)])[0]

    def stats(self) -> Stats:
        from umlatlas.catalog.counts import count

        with self.catalog.reading() as connection:
            return count(connection)

    def failures(self) -> Iterator[Failure]:
        """Every file that could not be fetched or read, with the reason."""
        from umlatlas.catalog.counts import failures

        with self.catalog.reading() as connection:
            yield from failures(connection)

    def sources(self, *, failed: bool = False) -> Iterator[TriedSource]:
        """Every source that was tried, those with no diagram too; or only those that could not be read in full."""
        from umlatlas.catalog.sources import FAILED_STATES, STATES, tried_sources

        with self.catalog.reading() as connection:
            yield from tried_sources(connection, FAILED_STATES if failed else STATES)

    def source_counts(self) -> dict[str, int]:
        """How many sources are in each state."""
        from umlatlas.catalog.sources import count_states

        with self.catalog.reading() as connection:
            return count_states(connection)

    def runs(self, limit: int | None = None) -> list[Run]:
        """The record of each crawl that was started, newest first."""
        from umlatlas.catalog.runs import latest_runs

        return latest_runs(self.catalog, limit)

    def label(self, id: str, type: str, rater: str | None = None) -> Diagram:
        """Give a diagram a person's label, which beats any model's from now on."""
        from umlatlas.catalog.images import record_label

        diagram = self.show(id)
        label = known_label(type, dict.fromkeys((*LABELS, *diagram.probabilities, *self.settings.keep)))
        with self.catalog.writing() as connection:
            record_label(connection, diagram.id, label, rater or getpass.getuser(), self.settings.kept_types)
        return self.show(diagram.id)

    def reclassify(self, *, refetch: bool = False, on_progress: OnProgress = unwatched) -> Reclassified:
        """Apply the current model to every stored image. `refetch` also crawls again for the rejects' pixels."""
        from umlatlas.catalog.images import sources_with_outdated_rejects
        from umlatlas.crawler.launch import run_crawl
        from umlatlas.crawler.plan import Job
        from umlatlas.crawler.sources import WHOLE, Source
        from umlatlas.pipelines.reclassify import count_without_pixels, reclassify

        done = reclassify(self.catalog, self.settings, on_progress)
        if not (refetch and done.without_pixels):
            return done
        with self.catalog.reading() as connection:
            rows = sources_with_outdated_rejects(connection, done.model)
        sources = [replace(Source.from_json(row.named), within=tuple(row.revision or [WHOLE])) for row in rows]
        crawled = run_crawl(Job(self.settings, sources, "rejects", refetch=True), on_progress)
        left = count_without_pixels(self.catalog, done.model)
        failures = [*done.failures, *(Failure(*each) for each in crawled.failed_sources.items())]
        return replace(done, refetched=done.without_pixels - left, without_pixels=left, failures=failures)

    def reindex(self) -> None:
        """Build the search index again from the catalog."""
        from umlatlas.indexer.sync import catch_up

        self._finder.index.clear()
        catch_up(self.catalog, self._finder.index)

    @cached_property
    def catalog(self) -> "Catalog":
        from umlatlas.catalog.opening import Catalog

        return Catalog(self.settings)

    @cached_property
    def _finder(self) -> "Finder":
        from umlatlas.indexer.finder import Finder
        from umlatlas.indexer.sqlite import SqliteIndex

        return Finder(self.catalog, SqliteIndex(self.settings.data))

    def close(self) -> None:
        if finder := vars(self).pop("_finder", None):
            finder.index.close()
        if catalog := vars(self).pop("catalog", None):
            catalog.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
