"""`Atlas.review`: labelling, samples, and what they show."""

from collections.abc import Mapping
from pathlib import Path

import sqlalchemy as sa

from umlatlas.atomic import write_whole
from umlatlas.catalog import labels
from umlatlas.catalog.diagrams import group_id_of
from umlatlas.catalog.opening import Catalog
from umlatlas.crawler.refetching import refetch_sampled
from umlatlas.curation import samples, sheets
from umlatlas.curation.names import checked_name, rater_name
from umlatlas.curation.queues import least_certain, probabilities_of, to_review
from umlatlas.curation.report import disagreements, report_on
from umlatlas.errors import NotFound, UsageError, disk_failures
from umlatlas.labels import LABELS, REJECTED, UML, meant_label
from umlatlas.records import Imported, Labelled, OnProgress, Queue, ReviewReport, Sample, StrPath, unwatched
from umlatlas.settings import Settings

LONGEST_QUEUE = 1000


class Review:
    def __init__(self, settings: Settings, catalog: Catalog) -> None:
        self._settings, self._catalog = settings, catalog

    def queue(
        self,
        limit: int = 24,
        *,
        type: str | None = None,
        sample: str | None = None,
        rater: str | None = None,
        disputed: bool = False,
    ) -> Queue:
        """The least certain pictures; or what this rater has left of a sample; or the disagreements to settle."""
        if not 0 <= limit <= LONGEST_QUEUE:
            raise UsageError(f"Ask for 0 to {LONGEST_QUEUE:,} pictures of a queue at a time.")
        if type and (sample or disputed):
            raise UsageError("A sample or a dispute cannot be narrowed to a type. Leave the type out.")
        said, suggests = {}, True
        with self._catalog.reading() as connection:
            drawn = samples.sample_named(connection, sample) if sample else None
            if disputed:
                found = report_on(connection, drawn).disagreements
                said = {each.id: each.labels for each in found if not each.settled}
                ids, left = list(said), len(said)
            elif drawn:
                ids = samples.groups_in(samples.members_of(connection, drawn.name, not_by=rater_name(rater)))
                left, suggests = len(ids), drawn.suggests
            else:
                of_type = meant_label(type, self._known(connection)) if type else None
                ids, left = least_certain(connection, of_type, self._kept(connection), limit)
            return Queue(list(to_review(connection, ids[:limit], suggests, said)), left)

    def label(self, types: Mapping[str, str], rater: str | None = None, *, vote: bool = False) -> Labelled:
        """Types by id: all are recorded, or none. A vote counts beside other raters'; otherwise the label decides."""
        name = rater_name(rater)
        with self._catalog.writing() as connection:
            group_ids = [group_id_of(connection, id) for id in types]
            known, guessed = self._known(connection), probabilities_of(connection, group_ids)
            new = [
                labels.NewLabel(group_id, meant_label(type, dict.fromkeys((*known, *guessed[group_id]))), name, vote)
                for group_id, type in zip(group_ids, types.values(), strict=True)
            ]
            return Labelled(labels.record_labels(connection, new, self._settings.kept_types), len(new))

    def undo(self, batch: str | None = None) -> Labelled:
        """Take back the labels of one call, key or import; by default the latest."""
        with self._catalog.writing() as connection:
            batch = batch or labels.latest_batch(connection) or ""
            if not (number := labels.take_back(connection, batch)):
                raise NotFound(
                    "There are no such labels to take back. `umlatlas review export` lists those that stand."
                )
        return Labelled(batch, number)

    def sample(
        self,
        name: str,
        size: int = 200,
        *,
        seed: int = 0,
        suggests: bool = False,
        unlabelled: bool = False,
        fetch: bool = False,
        on_progress: OnProgress = unwatched,
    ) -> Sample:
        """Draw a stratified random sample for raters to label blind. With `suggests` they see the model's verdict.

        `unlabelled` passes over pictures with a label, on which a model may have been trained.
        `fetch` draws from all rejects, and crawls their sources again for the pixels.
        """
        name = checked_name(name)
        with self._catalog.writing() as connection:
            samples.draw(connection, name, size, seed, suggests, unlabelled, fetch, self._kept(connection))
        if fetch:
            refetch_sampled(self._settings, self._catalog, on_progress)
        with self._catalog.reading() as connection:
            return samples.sample_named(connection, name)

    def samples(self) -> list[Sample]:
        with self._catalog.reading() as connection:
            return samples.all_samples(connection)

    def delete_sample(self, name: str) -> None:
        """Its labels stay."""
        with self._catalog.writing() as connection:
            samples.delete_sample(connection, name)

    def report(self, sample: str | None = None) -> ReviewReport:
        """Agreement and disagreements over all labels; or those of a sample, with the atlas's precision and recall."""
        with self._catalog.reading() as connection:
            return report_on(connection, samples.sample_named(connection, sample) if sample else None)

    def sheet(self, sample: str | None = None, *, blank: bool = False) -> str:
        """Labels as CSV. With `blank`, a sample's pictures for a rater to fill in."""
        if blank and not sample:
            raise UsageError("A blank sheet lists a sample. Name one.")
        with self._catalog.reading() as connection:
            drawn = samples.sample_named(connection, sample) if sample else None
            ids = samples.groups_in(samples.members_of(connection, drawn.name)) if drawn else None
            return sheets.sheet_of(connection, self._catalog.files, ids, blank)

    def export_labels(self, file: StrPath, sample: str | None = None, *, blank: bool = False) -> None:
        if (path := Path(file).expanduser()).exists():
            raise UsageError(f"{path} exists, and may hold somebody's work. Choose another name, or delete it.")
        sheet = self.sheet(sample, blank=blank)
        with disk_failures(f"write {path}"):
            write_whole(path, sheet.encode())

    def import_labels(self, file: StrPath, rater: str | None = None) -> Imported:
        """`rater` is for rows that name none. One faulty row stops it all."""
        with self._catalog.reading() as connection:
            read, unknown = sheets.read_sheet(connection, Path(file).expanduser(), rater, self._known(connection))
        batch = sheets.batch_of(read)
        with self._catalog.writing() as connection:
            new = [] if labels.has_batch(connection, batch) else list(sheets.news_among(connection, read))
            labels.record_labels(connection, new, self._settings.kept_types, batch)
        with self._catalog.reading() as connection:
            disputed = sum(not each.settled for each in disagreements(labels.labels_by_group(connection)))
        return Imported(batch, len(new), sum(map(len, read.values())) - len(new), disputed, unknown)

    def types(self) -> tuple[list[str], list[str]]:
        """Those that this atlas keeps, and the others that a picture can be given."""
        with self._catalog.reading() as connection:
            kept = self._kept(connection)
            return kept, [name for name in self._known(connection) if name not in kept]

    def _kept(self, connection: sa.Connection) -> list[str]:
        return list(dict.fromkeys((*UML, *self._settings.keep, *sorted(labels.kept_types_in_use(connection)))))

    def _known(self, connection: sa.Connection) -> list[str]:
        in_use = sorted(labels.types_in_use(connection, kept=True) | labels.types_in_use(connection, kept=False))
        return list(dict.fromkeys((*LABELS, *self._settings.keep, *in_use, REJECTED)))
