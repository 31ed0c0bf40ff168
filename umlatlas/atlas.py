"""The object that the command line and Python programs both use.

Methods import what they need when called, so that no command waits for the libraries of another.
"""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from os import fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from umlatlas.errors import AtlasError, IndexUnavailable, UsageError
from umlatlas.records import (
    BackedUp,
    Checked,
    Classified,
    CrawlReport,
    Diagram,
    Exported,
    Failure,
    Health,
    OnProgress,
    Read,
    Reclassified,
    Removed,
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
    from umlatlas.curation.collections import Collections
    from umlatlas.curation.models import Models
    from umlatlas.curation.removing import Removals
    from umlatlas.curation.review import Review
    from umlatlas.curation.searches import Searcher
    from umlatlas.datasets.options import ExportOptions
    from umlatlas.indexer.filters import Filters
    from umlatlas.indexer.sync import Indexer
    from umlatlas.jobs.schedules import Schedules
    from umlatlas.notation.extraction import Extracted
    from umlatlas.pipelines.pictures import Pictures


class Atlas:
    def __init__(self, data: StrPath | None = None, **settings: Any) -> None:
        """The atlas in the folder `data`. Any setting can be given by name; nothing is opened until it is needed."""
        self.settings = load_settings(data=None if data is None else fspath(data), **settings)
        self._keepers = 0

    def crawl(self, *sources: StrPath, on_progress: OnProgress = unwatched, **plan: Unpack["Plan"]) -> CrawlReport:
        """Take in what is new in folders, repositories and sites, or rebuild a manifest. Makes an atlas if need be."""
        from umlatlas.crawler.launch import run_crawl
        from umlatlas.crawler.plan import job_for

        if plan.get("lists"):
            from umlatlas.datasets.rebuilding import manifest_in, rebuild

            if manifest := manifest_in(plan):
                return rebuild(self.settings, manifest, sources, plan, on_progress)
        return run_crawl(job_for(self.settings, sources, plan), on_progress)

    def enqueue(self, *sources: StrPath, **plan: Unpack["Plan"]) -> Run:
        """Hand a crawl to the cluster's workers, and return at once."""
        from umlatlas.crawler.plan import job_for
        from umlatlas.datasets.rebuilding import manifest_in
        from umlatlas.jobs.cluster import enqueue

        if manifest_in(plan):
            raise UsageError("A manifest is verified when its crawl ends, so it cannot be queued. Leave out --queue.")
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

    def extract(
        self, *images: StrPath, notation: str | None = None, text: bool = False, overlay: bool = False
    ) -> Iterator["Extracted | Failure"]:
        """The model in each file, in each image in each folder, and in each diagram named by its id."""
        from umlatlas.curation.extracting import extract

        return extract(images, self.settings, lambda: self.models, notation, text, overlay)

    @property
    def models(self) -> "Models":
        from umlatlas.curation.models import Models

        return Models(self.settings, self.catalog, self._pictures)

    def read(self, on_progress: OnProgress = unwatched, *, models: bool = False) -> Read:
        """Read the words in the kept pictures that lack them; with `models`, their class and iStar models too."""
        from umlatlas.catalog.readings import retry_failed_readings
        from umlatlas.families.linking import link_owed
        from umlatlas.pipelines.decoders import Decoders
        from umlatlas.pipelines.modelling import read_models
        from umlatlas.pipelines.read import backlog_of, describe_lacking, read_backlog

        with self.catalog.writing() as connection:
            retry_failed_readings(connection)
        with closing(Decoders(self.settings)) as decoders, self.keep_indexed():
            describe_lacking(self.catalog, decoders, on_progress)
            done = read_backlog(backlog_of(), self.catalog, decoders, on_progress, lambda: False)
            link_owed(self.catalog, on_progress)
            modelled = read_models(self.catalog, decoders, on_progress) if models else Read(0, [])
        with suppress(IndexUnavailable):  # the changes wait in the log
            self._indexer.catch_up()
        return Read(done.read, done.failures + modelled.failures, modelled.read)

    def search(
        self,
        text: str = "",
        *,
        like: StrPath | bytes | None = None,
        limit: int = 20,
        offset: int = 0,
        facets: bool = False,
        **filters: Unpack["Filters"],
    ) -> Results:
        """Kept diagrams that have every word of `text`, best first; or, with an image or an id, the most like it."""
        query = self._searcher.query(self._searcher.search_for(text, like, filters))
        return self._searcher.finder.page(query, limit, offset, facets)

    def export(
        self,
        folder: StrPath,
        text: str = "",
        *,
        like: StrPath | bytes | None = None,
        on_progress: OnProgress = unwatched,
        **options: Unpack["ExportOptions"],
    ) -> Exported:
        """Write what `search` would find, or a collection, as a data set."""
        from umlatlas.datasets.export import Export
        from umlatlas.datasets.options import recipe_and_filters

        recipe, filters = recipe_and_filters(options)
        search = self._searcher.search_for(text, like, filters)
        return Export(self.settings, self.catalog, self._searcher, search, recipe).write(Path(folder), on_progress)

    @property
    def collections(self) -> "Collections":
        from umlatlas.curation.collections import Collections

        return Collections(self.catalog, self._searcher)

    def show(self, id: str, public: bool = False) -> Diagram:
        """The record of the image with this id, or with an id that starts so. Any copy's id gives the best copy."""
        from umlatlas.catalog.diagrams import load_diagram

        with self.catalog.reading() as connection:
            return load_diagram(connection, self.catalog.files, id, public)

    def revisions(self, id: str, public: bool = False) -> list[Diagram]:
        """The other kept diagrams of its family, newest first."""
        from umlatlas.catalog.diagrams import load_diagrams
        from umlatlas.families.gathering import revisions_of

        diagram = self.show(id, public)
        with self.catalog.reading() as connection:
            family = load_diagrams(connection, self.catalog.files, revisions_of(connection, diagram.id), public)
        kept = (each for each in family if each.kept)
        return sorted(kept, key=lambda each: min(seen.first_seen for seen in each.sightings), reverse=True)

    def original(self, id: str, public: bool = False) -> bytes:
        """The file as it was served."""
        return self._pictures.original(self.show(id, public))

    def picture(self, id: str, side: int, public: bool = False) -> bytes:
        """As a WebP that fits a square of this side."""
        return self._pictures.fitted(self.show(id, public), side)

    def health(self) -> Health:
        from umlatlas.catalog.changes import count_changed
        from umlatlas.catalog.runs import last_good_run
        from umlatlas.pipelines.read import backlog_of

        indexed = None
        with suppress(IndexUnavailable):
            indexed, _ = self._indexer.index.position()
        with self.catalog.reading() as connection:
            unindexed = None if indexed is None else count_changed(connection, indexed)
            return Health(last_good_run(connection), backlog_of().size(connection), unindexed)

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
        self.review.label({id: type}, rater)
        return self.show(id)

    @property
    def review(self) -> "Review":
        from umlatlas.curation.review import Review

        return Review(self.settings, self.catalog)

    def remove(self, target: StrPath, reason: str = "", *, dry_run: bool = False) -> Removed:
        """Delete an image with its copies, or all from a repository, owner, site or folder, and keep it out."""
        removed = self.removals.add(fspath(target), reason, dry_run)
        if removed.sightings and not dry_run:
            self._indexer.forget_removed()
        return removed

    @property
    def removals(self) -> "Removals":
        from umlatlas.curation.removing import Removals

        return Removals(self.settings, self.catalog)

    def reclassify(self, *, refetch: bool = False, on_progress: OnProgress = unwatched) -> Reclassified:
        """Apply the current model to every stored image. `refetch` also crawls again for the rejects' pixels."""
        from umlatlas.crawler.refetching import refetch_outdated
        from umlatlas.pipelines.reclassify import count_without_pixels, reclassify

        done = reclassify(self.catalog, self.settings, on_progress)
        if not (refetch and done.without_pixels):
            return done
        crawled = refetch_outdated(self.settings, self.catalog, done.model, on_progress)
        left = count_without_pixels(self.catalog, done.model)
        failures = [*done.failures, *(Failure(*each) for each in crawled.failed_sources.items())]
        return replace(done, refetched=done.without_pixels - left, without_pixels=left, failures=failures)

    def reindex(self, on_progress: OnProgress = unwatched) -> None:
        """Build the search index again from the catalog. Searches use the old one until it is complete."""
        self._indexer.rebuild(on_progress)

    def check(self, *, repair: bool = False, on_progress: OnProgress = unwatched) -> Checked:
        """Verify catalog, files and index against each other. Only `repair` changes anything."""
        from umlatlas.upkeep.checking import check
        from umlatlas.upkeep.repairing import check_and_repair

        return (check_and_repair if repair else check)(self.settings, on_progress)

    def backup(self, folder: StrPath, on_progress: OnProgress = unwatched) -> BackedUp:
        """Make or renew a copy that opens as an atlas. A crawl may be running."""
        from umlatlas.upkeep.backup import back_up

        return back_up(self.settings, Path(folder).expanduser().resolve(), on_progress)

    @contextmanager
    def keep_indexed(self) -> Iterator[None]:
        """Meanwhile a thread brings the index up to date, and searches do not stop to do so."""
        from umlatlas.catalog.opening import RefusedCatalog
        from umlatlas.indexer.sync import in_the_background

        try:
            _ = self.catalog
        except RefusedCatalog:
            raise
        except AtlasError:  # the thread waits for an atlas to be made, or for its server
            pass
        self._keepers += 1
        try:
            with in_the_background(self.settings):
                yield
        finally:
            self._keepers -= 1

    @cached_property
    def catalog(self) -> "Catalog":
        from umlatlas.catalog.opening import Catalog

        return Catalog(self.settings)

    @cached_property
    def _indexer(self) -> "Indexer":
        from umlatlas.indexer.sync import Indexer

        return Indexer(self.settings, self.catalog)

    @cached_property
    def _searcher(self) -> "Searcher":
        from umlatlas.curation.searches import Searcher
        from umlatlas.indexer.finder import Finder

        return Searcher(self.catalog, Finder(self.catalog, self._indexer.index), self._pictures, self._refresh_index)

    def _refresh_index(self) -> None:
        if not self._keepers:
            self._indexer.catch_up_if_allowed()

    @cached_property
    def _pictures(self) -> "Pictures":
        from umlatlas.pipelines.pictures import Pictures

        return Pictures(self.settings, self.catalog)

    def close(self) -> None:
        vars(self).pop("_searcher", None)
        for name in ("_pictures", "_indexer", "catalog"):
            if part := vars(self).pop(name, None):
                part.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
