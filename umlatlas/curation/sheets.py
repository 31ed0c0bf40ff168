"""Labels as spreadsheets."""

import csv
import hashlib
import io
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from functools import cache, partial
from pathlib import Path

import sqlalchemy as sa

from umlatlas.catalog.database import in_batches
from umlatlas.catalog.diagrams import group_id_of, load_diagrams
from umlatlas.catalog.files import FileStore
from umlatlas.catalog.labels import NewLabel, labels_by_group
from umlatlas.catalog.tables import Row, now, stamp
from umlatlas.curation.names import rater_name
from umlatlas.curation.samples import last_drawn
from umlatlas.dates import read_dates
from umlatlas.errors import NotFound, UsageError
from umlatlas.labels import meant_label
from umlatlas.records import Failure
from umlatlas.spreadsheet import as_text, from_text, read_table

_COLUMNS = ("id", "label", "rater", "time", "kind", "link")
_ALIASES = {"type": "label", "image_id": "id", "sha256": "id", "given": "time", "date": "time", "reviewer": "rater"}
_KINDS = {"": True, "vote": True, "decision": False}
_UNDATED = datetime.min
MOST_ROWS = 500_000


def sheet_of(connection: sa.Connection, files: FileStore, group_ids: Sequence[str] | None, blank: bool) -> str:
    """Each rater's latest vote and decision, in the order given; or with `blank`, a row to fill in for each picture."""
    labelled = labels_by_group(connection, group_ids)
    group_ids = sorted(labelled) if group_ids is None else group_ids
    writer = csv.writer(sheet := io.StringIO())
    writer.writerow(_COLUMNS)
    for batch in in_batches(group_ids):
        for diagram in load_diagrams(connection, files, batch, most_sightings=1):
            link = as_text(diagram.sightings[0].url)
            rows = [("", "", "", "")] if blank else map(_cells, _latest(labelled.get(diagram.id, ())))
            writer.writerows((diagram.id, *cells, link) for cells in rows)
    return f"\ufeff{sheet.getvalue()}"  # without the mark, Excel misreads names with accents


def _cells(label: Row) -> tuple[str, str, str, str]:
    return label.type, as_text(label.rater), stamp(label.given), "vote" if label.is_vote else "decision"


def _latest(oldest_first: Iterable[Row]) -> list[Row]:
    latest = {(label.rater, label.is_vote): label for label in oldest_first}
    return sorted(latest.values(), key=lambda label: (label.given, label.id))


def read_sheet(
    connection: sa.Connection, file: Path, rater: str | None, types: Collection[str]
) -> tuple[dict[str, list[NewLabel]], list[Failure]]:
    """The labels by group, and the first row for each picture that this atlas does not have."""
    rows = [(line, row) for line, row in read_table(file, ("id", "label"), _ALIASES) if row["label"]]
    if len(rows) > MOST_ROWS:
        raise UsageError(f"{file} has over {MOST_ROWS:,} labels. Import it in parts.")
    times = read_dates(file, {line: row["time"] for line, row in rows if row.get("time")})
    found: dict[str, dict[tuple[str, bool], NewLabel]] = {}
    unknown: dict[str, Failure] = {}
    group_of = cache(partial(group_id_of, connection))
    for line, row in (each for each in rows if each[1]["id"] not in unknown):
        try:
            if (is_vote := _KINDS.get(row.get("kind", "").lower())) is None:
                raise UsageError(f"The kind is vote or decision, not {row['kind']!r}.")
            name, label = rater_name(from_text(row.get("rater", "")) or rater), meant_label(row["label"], types)
            new = NewLabel(group_of(from_text(row["id"])), label, name, is_vote, times.get(line, _UNDATED))
            if found.setdefault(new.image_id, {}).setdefault((name, is_vote), new).type != label:
                raise UsageError(f"An earlier line has another label by {name} for this picture. Name each rater.")
        except NotFound as error:
            unknown[row["id"]] = Failure(row["id"], str(error), f"line {line}")
        except UsageError as error:
            raise UsageError(f"{file}, line {line}: {error}") from None
    return {group_id: list(given.values()) for group_id, given in found.items()}, list(unknown.values())


def batch_of(read: dict[str, list[NewLabel]]) -> str:
    """The same for the same labels, however the sheet was sorted or saved."""
    rows = sorted(repr(tuple(vars(label).values())) for given in read.values() for label in given)
    return hashlib.blake2b("".join(rows).encode(), digest_size=16).hexdigest()


def news_among(connection: sa.Connection, read: dict[str, list[NewLabel]]) -> Iterator[NewLabel]:
    """A row that was imported before changes nothing, even after its rater has had a change of mind."""
    labelled, drawn = labels_by_group(connection, read), last_drawn(connection)
    for group_id, given in read.items():
        for new in given:
            own = [
                each for each in labelled.get(group_id, ()) if (each.rater, each.is_vote) == (new.rater, new.is_vote)
            ]
            # A new sample asks again, so the same answer is a new vote.
            asked = drawn.get(group_id, _UNDATED) if new.is_vote else _UNDATED
            since_asked = [each.type for each in own if each.recorded >= asked]
            at_that_time = {each.type for each in own if stamp(each.given) == stamp(new.given)}
            if new.type in at_that_time:
                continue
            if at_that_time or not _UNDATED < new.given <= now():  # edited in an exported row, or with no true time
                if new.type not in since_asked:
                    yield replace(new, given=now())
            elif new.type not in (since_asked if new.given >= asked else [each.type for each in own])[-1:]:
                yield new
