"""manifest.csv: every picture's hash, pinned link, label and split, and no pixels."""

import csv
import hashlib
import io
import re
from collections.abc import Iterable
from contextlib import suppress
from operator import itemgetter
from pathlib import Path
from typing import Any, cast

from umlatlas.datasets.entries import Entry
from umlatlas.datasets.options import SPLITS
from umlatlas.dates import read_dates
from umlatlas.errors import UsageError
from umlatlas.imaging.formats import EXTENSIONS
from umlatlas.indexer.documents import UNKNOWN
from umlatlas.labels import label_spelling
from umlatlas.spreadsheet import as_text, from_text, has_columns, read_table

MANIFEST = "manifest.csv"
COLUMNS = {"sha256" if name == "id" else name: kind for name, kind in Entry.__annotations__.items()}
MEANINGS = {
    "sha256": "The hash of the file as it was published, and so its name.",
    "label": "The type of diagram.",
    "split": "train, validation or test.",
    "family": "The same for revisions of one diagram.",
    "owner": "The account or site that published it; or `local-` and an id, for a local repository or document.",
    "licence": "The SPDX id of the licence nearest to it in its repository, at that commit; or unknown.",
    "url": "A link to the file, pinned to a commit if it is in a repository.",
    "mirrors": "Up to three more links to the same bytes, parted by spaces.",
    "source": "The repository or site.",
    "commit": "The commit that was crawled.",
    "path": "Its place in the source.",
    "page": "Its page in a document, or 0.",
    "page_url": "The page that shows it from elsewhere.",
    "labelled_by": "person or model.",
    "confidence": "The model's confidence in the label, or 1 for a person's.",
    "model": "The version of the model that classified it.",
    "format": "The format in which it was published.",
    "width": "In pixels.",
    "height": "In pixels.",
    "first_seen": "The day on which it was first crawled there.",
}
_REQUIRED = ("sha256", "url", "label", "split")
_CRAWLED = ("owner", "licence", "url", "mirrors", "source", "path", "page_url", "model")
_FORMS = {
    "sha256": ("[0-9a-f]{64}", "64 hex digits"),
    "label": (r"\w{1,64}", "a type"),
    "split": ("|".join(SPLITS), ", ".join(SPLITS)),
    "family": (r"(\w[\w-]{0,63})?", "an id"),
    "commit": ("[0-9a-f]{0,64}", "a commit's id"),
    "labelled_by": ("person|model|", "person or model"),
    "format": ("|".join((*EXTENSIONS, "")), ", ".join(EXTENSIONS)),
    "confidence": (r"([01]([.,]\d*)?|\d([.,]\d*)?e(-\d+|\+0+))?", "a number from 0 to 1"),
    **dict.fromkeys(("page", "width", "height"), (r"\d{0,9}(\.0*)?", "a whole number")),
}
_CELLS = itemgetter(*Entry.__annotations__)
_AT = [at for at, name in enumerate(COLUMNS) if name in _CRAWLED]


def header() -> bytes:
    return f"{','.join(COLUMNS)}\r\n".encode()


def lines(entries: Iterable[Entry]) -> bytes:
    writer = csv.writer(text := io.StringIO())
    for entry in entries:
        cells = list(_CELLS(entry))
        for at in _AT:
            cells[at] = as_text(cells[at])
        writer.writerow(cells)
    return text.getvalue().encode()


def digest_of(entries: Iterable[Entry]) -> str:
    """That of the file as it was exported, whatever separators or headings it has been given since."""
    return hashlib.sha256(header() + lines(entries)).hexdigest()


def manifest_at(place: Path) -> Path | None:
    """The file itself or the one in an export's folder, unless it is some other list."""
    file = place / MANIFEST if place.is_dir() else place
    marks = (("sha256", "url", column) for column in ("label", "split"))  # with one missing, reading it says so
    return file if file.is_file() and any(has_columns(file, columns) for columns in marks) else None


def read_manifest(file: Path) -> list[Entry]:
    entries: dict[str, Entry] = {}
    rows, days = read_table(file, _REQUIRED), {}
    with suppress(UsageError):  # days that a spreadsheet has made ambiguous are no reason to refuse the pictures
        days = read_dates(file, {line: typed["first_seen"] for line, typed in rows if typed.get("first_seen")})
    for line, typed in rows:
        row: dict[str, Any] = {name: from_text(typed.get(name, "")).replace("\0", "") for name in COLUMNS}
        for name, (form, description) in _FORMS.items():
            row[name] = label_spelling(row[name]) if name == "label" else row[name].lower()
            if not re.fullmatch(form, row[name]):
                raise UsageError(f"{file}, line {line}: the column {name} takes {description}, not {typed[name]!r}.")
        row |= {
            name: kind(float(row[name].replace(",", ".") or 0)) for name, kind in COLUMNS.items() if kind is not str
        }
        row["first_seen"] = days[line].date().isoformat() if line in days else ""
        image_id = row.pop("sha256")
        row |= {"family": row["family"] or image_id, "labelled_by": row["labelled_by"] or "model"}
        entry = cast(Entry, {"id": image_id, **row, "licence": row["licence"] or UNKNOWN})
        if entries.setdefault(image_id, entry) != entry:
            raise UsageError(f"{file}, line {line}: an earlier line lists the same picture differently. Delete one.")
    if not entries:
        raise UsageError(f"{file} lists no pictures. Give the manifest.csv of an export.")
    return list(entries.values())
