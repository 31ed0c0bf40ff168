"""Reading kept pictures. It trails a crawl, and any number of processes can share a backlog."""

from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

from umlatlas import reader
from umlatlas.catalog import readings
from umlatlas.catalog.changes import touch_images
from umlatlas.catalog.opening import Catalog
from umlatlas.catalog.readings import Backlog
from umlatlas.catalog.tables import Row
from umlatlas.classifier import descriptor_format
from umlatlas.errors import UnreadableImage
from umlatlas.pipelines.decoders import Decoders
from umlatlas.records import Failure, OnProgress, Progress, Read

_SECONDS_BETWEEN_LOOKS = 0.25
_BATCH = 64
_FROM_THE_START = (-1, "")


class Job(NamedTuple):
    """What is done with each picture of a backlog."""

    step: str
    start: Callable[[Decoders, Row, str], Future[Any]]
    columns: Callable[[Row, Any], dict[str, Any]]
    """What to record of the answer, which is None if the picture could not be read."""


def _text_columns(_: Row, answer: tuple[str, str] | None) -> dict[str, Any]:
    text, method = answer or ("", None)
    return {"text": text.replace("\0", " "), "method": method, "related": None}


_WORDS = Job("Reading", lambda decoders, _, path: decoders.read(path), _text_columns)


def backlog_of(crawl_id: int | None = None) -> Backlog:
    return Backlog(reader.VERSION, crawl_id)


def recover_readings(catalog: Catalog) -> None:
    with catalog.reading() as connection:
        holders = readings.reading_holders(connection)
    catalog.locks.for_each_dead(holders, partial(_hand_back, catalog))


def _hand_back(catalog: Catalog, holder: str) -> None:
    with catalog.writing() as connection:
        readings.hand_back_readings(connection, holder)


def read_backlog(
    backlog: Backlog,
    catalog: Catalog,
    decoders: Decoders,
    on_progress: OnProgress,
    should_stop: Callable[[], bool],
    job: Job = _WORDS,
) -> Read:
    """Each answer is committed alone, so a stopped run loses only the pictures in hand."""
    holder = catalog.locks.take_first_free("read")
    try:
        _hand_back(catalog, holder)
        recover_readings(catalog)
        return _read(backlog, holder, catalog, decoders, on_progress, should_stop, job)
    finally:
        catalog.locks.free(holder)
        recover_readings(catalog)


def _read(
    backlog: Backlog,
    holder: str,
    catalog: Catalog,
    decoders: Decoders,
    on_progress: OnProgress,
    should_stop: Callable[[], bool],
    job: Job,
) -> Read:
    with catalog.reading() as connection:
        progress = Progress(found=backlog.size(connection), step=job.step)
    in_hand: dict[Future[Any], tuple[Row, str]] = {}
    failures, after = [], _FROM_THE_START
    while not should_stop():
        while len(in_hand) <= decoders.size:
            with catalog.writing() as connection:
                if not (image := backlog.claim(connection, holder, after)):
                    break
            after, path = (image.version, image.id), catalog.files.path(image.id, image.format)
            in_hand[job.start(decoders, image, path)] = image, path
        if not in_hand:
            if after == _FROM_THE_START:
                break
            recover_readings(catalog)  # other processes may have died, or added pictures, behind our place
            after = _FROM_THE_START
            continue
        for future in wait(in_hand, _SECONDS_BETWEEN_LOOKS, FIRST_COMPLETED).done:
            (image, path), answer, error = in_hand.pop(future), None, None
            try:
                answer = future.result()
            except UnreadableImage as fault:
                failures.append(Failure(path, error := str(fault)))
            columns = job.columns(image, answer)
            with catalog.writing() as connection:
                backlog.record(connection, image.id, error=error, **columns)
            progress.done += 1
        progress.found = max(progress.found, progress.done)
        on_progress(progress)
    return Read(progress.done - len(failures), failures)


def describe_lacking(catalog: Catalog, decoders: Decoders, on_progress: OnProgress) -> None:
    """For pictures that came to be kept after their crawl, and for all once the descriptor has a new version."""
    with catalog.reading() as connection:
        rows = readings.lacking_vectors(connection, descriptor_format.VERSION)
    progress = Progress(found=len(rows), step="Describing")
    for start in range(0, len(rows), _BATCH):
        batch = {row.id: decoders.describe(catalog.files.path(*row)) for row in rows[start : start + _BATCH]}
        vectors = {}
        for image_id, future in batch.items():
            with suppress(UnreadableImage):  # reading it will say why
                vectors[image_id] = future.result()
        with catalog.writing() as connection:
            readings.record_vectors(connection, descriptor_format.VERSION, vectors)
            touch_images(connection, vectors)
        progress.done += len(batch)
        on_progress(progress)
