"""A new model's verdicts for the images whose pixels are stored."""

from contextlib import closing

import sqlalchemy as sa

from umlatlas.catalog.images import outdated_images, replace_verdict
from umlatlas.catalog.labels import keep_labelled
from umlatlas.catalog.opening import Catalog
from umlatlas.pipelines.decoders import Decoders
from umlatlas.pipelines.read import describe_lacking
from umlatlas.records import Failure, OnProgress, Progress, Reclassified, Verdict
from umlatlas.settings import Settings


def reclassify(catalog: Catalog, settings: Settings, on_progress: OnProgress) -> Reclassified:
    """Each verdict is committed alone, so an interrupted run goes on where it stopped."""
    changed, failures = 0, []
    with closing(Decoders(settings)) as decoders:
        model = decoders.describe_model().result().version
        with catalog.writing() as connection:
            keep_labelled(connection, settings.kept_types)
            rows = connection.execute(outdated_images(model, stored=True)).all()
        progress = Progress(found=len(rows))
        files = (catalog.files.path(row.id, row.format) for row in rows)
        for row, (file, answer) in zip(rows, decoders.classify(files), strict=True):
            if isinstance(answer, Verdict):
                changed += answer.type != row.type
                with catalog.writing() as connection:
                    replace_verdict(connection, row.id, answer, settings.kept_types)
            else:
                failures.append(Failure(file, str(answer)))
            progress.done += 1
            on_progress(progress)
        describe_lacking(catalog, decoders, on_progress)
    return Reclassified(model, len(rows) - len(failures), changed, count_without_pixels(catalog, model), failures)


def count_without_pixels(catalog: Catalog, model: str) -> int:
    with catalog.reading() as connection:
        outdated = outdated_images(model, stored=False).subquery()
        return connection.execute(sa.select(sa.func.count()).select_from(outdated)).scalar_one()
