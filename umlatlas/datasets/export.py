"""From a search or a collection to a folder that holds a data set."""

import shlex
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryFile

import numpy as np

from umlatlas.atomic import whole_folder
from umlatlas.catalog.database import in_batches
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.tables import Row
from umlatlas.curation.collections import named, placed_in
from umlatlas.curation.searches import Search, Searcher, flags
from umlatlas.datasets.card import write_card
from umlatlas.datasets.citing import write_citation, write_croissant
from umlatlas.datasets.contents import Contents
from umlatlas.datasets.entries import PRIVATE
from umlatlas.datasets.models import ModelColumns
from umlatlas.datasets.options import Recipe
from umlatlas.datasets.pixels import Pixels, Sample
from umlatlas.datasets.pool import NOBODY, Numbers, Pool
from umlatlas.datasets.selection import Selection
from umlatlas.datasets.shards import Parquet, WebDataset
from umlatlas.datasets.splits import LEFT_OUT, assign_splits
from umlatlas.datasets.writers import BesideManifest, ImageFolder, Writer
from umlatlas.errors import NothingToExport, disk_failures
from umlatlas.families.linking import lacks_descriptors, link_owed
from umlatlas.pipelines.decoders import Decoders
from umlatlas.pipelines.read import describe_lacking
from umlatlas.records import UNMODELLED, Exported, OnProgress, Progress, Step
from umlatlas.settings import Settings

_WRITERS: dict[str, type[Writer]] = {
    "imagefolder": ImageFolder,
    "parquet": Parquet,
    "webdataset": WebDataset,
    "manifest": BesideManifest,
}
_NOTABLE_DRIFT = 0.03
_ID_DIGITS = 12


class Export:
    def __init__(
        self, settings: Settings, catalog: Catalog, searcher: Searcher, search: Search, recipe: Recipe
    ) -> None:
        self._settings, self._catalog, self._search, self._recipe = settings, catalog, search, recipe
        with catalog.reading() as connection:
            self._collection: Row | None = named(connection, recipe.collection) if recipe.collection else None
        self._published: str | None = self._collection.manifest if self._collection else None
        self._keeps_splits = bool(self._published) and recipe.split is None and recipe.seed is None
        self._selection = Selection(catalog, searcher, search, recipe)
        self._models = ModelColumns(catalog)
        self._unsearched = searcher.unmodelled(search)

    def write(self, target: Path, on_progress: OnProgress) -> Exported:
        recipe, target = self._recipe, target.expanduser().resolve()
        with disk_failures(f"export to {target}"), whole_folder(target) as folder, TemporaryFile(dir=folder) as spool:
            pool = Pool(spool, recipe.seed or 0)
            splits, labels = self._chosen(pool, on_progress)
            contents = self._write_pictures(folder, pool, splits, labels, on_progress)
            steps, notes = (
                self._selection.funnel.steps,
                self._notes(contents, np.unique(pool.owner[splits != LEFT_OUT])),
            )
            done = Exported(str(target), recipe.format, contents.total, contents.digest, contents.splits, steps, notes)
            write_card(folder, recipe, done, contents, self._commands(), self._keeps_splits, self._models.origins)
            write_citation(folder, recipe, contents)
            write_croissant(folder, recipe, contents)
        return done

    def _chosen(self, pool: Pool, on_progress: OnProgress) -> tuple[Numbers, list[str]]:
        """The number of each candidate's split, and the labels that are left."""
        selection = self._selection
        if self._published:
            selection.fill_from_manifest(pool)
        else:
            if lacks_descriptors(self._catalog):
                with closing(Decoders(self._settings)) as decoders:
                    describe_lacking(self._catalog, decoders, on_progress)
            link_owed(self._catalog, on_progress)
            selection.fill_from_atlas(pool, on_progress)
        if not len(chosen := selection.capped(pool)):
            why = UNMODELLED.format(self._unsearched) if self._unsearched else _why(selection.funnel.steps)
            raise NothingToExport(f"No diagram matches, so nothing was exported. {why}")
        splits = np.full(len(pool), LEFT_OUT)
        splits[chosen] = 0 if self._keeps_splits else assign_splits(pool, chosen, list(self._recipe.shares.values()))
        chosen = np.flatnonzero(splits != LEFT_OUT)
        selection.funnel.narrow("a revision of one in another split", len(chosen))
        chosen = selection.balanced(pool, chosen)
        splits[~np.isin(np.arange(len(pool)), chosen)] = LEFT_OUT
        return splits, sorted(pool.label_names[each] for each in np.unique(pool.label[chosen]))

    def _write_pictures(
        self, folder: Path, pool: Pool, splits: Numbers, labels: list[str], on_progress: OnProgress
    ) -> Contents:
        names, split_of = list(self._recipe.shares), iter(splits.data)
        progress = Progress(found=int((splits != LEFT_OUT).sum()))
        with (
            closing(Pixels(self._settings, self._catalog.files, self._recipe)) as pixels,
            closing(Contents(folder, self._recipe)) as contents,
            closing(_WRITERS[self._recipe.format](folder, pixels, labels)) as writer,
        ):
            for batch in pool.batches():
                chosen = [(*each, split) for each, split in zip(batch, split_of, strict=False) if split != LEFT_OUT]
                for entry, _, split in () if self._keeps_splits else chosen:
                    entry["split"] = names[split]
                contents.add([entry for entry, _, _ in chosen])
                samples: list[Sample] = [{**entry, **unlisted} for entry, unlisted, _ in chosen]
                if self._recipe.models:
                    self._models.add_to(samples)
                writer.add(samples)
                progress.done += len(chosen)
                on_progress(progress)
            writer.finish()
        return contents

    def _commands(self) -> list[str]:
        """Those that make this data set again from the same atlas."""
        private = self._recipe.private
        collecting = self._collecting(self._collection) if self._collection else ()
        exporting = f"umlatlas export DIR {shlex.join(flags(self._recipe.as_options()))} {self._search.typed(private)}"
        return [command.strip() for command in (*collecting, exporting)]

    def _collecting(self, collection: Row) -> Iterator[str]:
        name = shlex.quote(collection.name)
        if collection.search:
            yield f"umlatlas collection save {name} {Search(**collection.search).typed(self._recipe.private)}"
        with self._catalog.reading() as connection:
            placed = placed_in(connection, collection.name)
        added = [] if collection.manifest else [each for each, included in placed.items() if included]
        for verb, ids in (("add", added), ("exclude", [each for each, included in placed.items() if not included])):
            for batch in in_batches(ids):
                yield f"umlatlas collection {verb} {name} {' '.join(each[:_ID_DIGITS] for each in batch)}"

    def _notes(self, contents: Contents, owners: Numbers) -> list[str]:
        notes, sizes = [], {split: sum(labels.values()) for split, labels in contents.splits.items()}
        drifts = (abs(sizes.get(split, 0) / contents.total - share) for split, share in self._recipe.shares.items())
        if not self._keeps_splits and max(drifts) > _NOTABLE_DRIFT:
            notes.append(_why_uneven([split for split in self._recipe.shares if split not in sizes], owners))
        if unlinked := contents.by("unlinked").get(("True",)):
            notes.append(
                f"{unlinked:,} of the pictures came from local files, whose addresses are left out (--private gives "
                "them). To rebuild those, name their folder beside the manifest."
            )
        if hidden := sum(step.lost for step in self._selection.funnel.steps if step.reason == PRIVATE):
            notes.append(f"{hidden:,} of the diagrams were left out as private; --private takes them in.")
        if self._recipe.format != "manifest" and (unknown := contents.by("licence").get(("unknown",))):
            notes.append(f"{unknown:,} of the pictures have no known licence. Publish a manifest, or use --licence.")
        if unread := max(self._unsearched, self._models.unread):
            notes.append(UNMODELLED.format(unread))
        if self._published:
            sameness = "is identical to" if self._published == contents.digest else "differs from"
            notes.append(f"The manifest {sameness} the one that the collection was rebuilt from.")
        return notes


def _why_uneven(empty: list[str], owners: Numbers) -> str:
    fault = f"There is no {' or '.join(empty)} split" if empty else "The splits miss the shares asked for"
    if len(owners) == 1 and owners[0] != NOBODY:
        return (
            f"{fault}: all the diagrams have one owner (an account, a site or a git clone), and an owner's diagrams "
            "stay together, since they look alike. Add other owners' diagrams, or give --split none."
        )
    return f"{fault}, since an owner's diagrams and a family stay together."


def _why(steps: list[Step]) -> str:
    if not (last := steps[-1]).lost:
        return "Crawl something first."
    remedy = "--private takes them in" if last.reason == PRIVATE else "Ask for less, or crawl more"
    return f"The last {last.lost:,} were {last.reason}. {remedy}."
