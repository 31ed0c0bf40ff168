"""Past changes and new requests, as CSV files list them."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from umlatlas.dates import read_dates
from umlatlas.errors import UsageError
from umlatlas.spreadsheet import read_table, refuse_all

_ALIASES = {"component": "components", "request": "text", "change_request": "text", "message": "text"}
_BETWEEN_COMPONENTS = re.compile(r"[;,\r\n；，、]")


@dataclass(frozen=True)
class Change:
    text: str
    components: Sequence[str]
    date: str = ""
    id: str = ""
    """A commit, a ticket or a line of the file: whatever leads the reader to the change."""


def read_changes(file: Path) -> list[Change]:
    """Oldest first: by the `date` column if there is one, and otherwise as listed."""
    rows = read_table(file, ("text", "components"), _ALIASES)
    if not rows:
        raise UsageError(f"{file} has a header but no changes. Add a row for each past change.")
    names = {line: _names(row["components"]) for line, row in rows}
    is_dated = any(row.get("date") for _, row in rows)
    _refuse_blanks(
        file,
        [
            (line, column)
            for line, row in rows
            for column in ("date", "text", "components")[0 if is_dated else 1 :]
            if not (names[line] if column == "components" else row[column])
        ],
    )
    spelling = _usual_spellings([name for each in names.values() for name in each])
    moments = read_dates(file, {line: row["date"] for line, row in rows}) if is_dated else {}
    if moments:
        if moments[rows[0][0]] > moments[rows[-1][0]]:  # newest first, and so within each day too
            rows.reverse()
        rows.sort(key=lambda numbered: moments[numbered[0]])
    return [
        Change(
            row["text"],
            tuple(sorted({spelling[name] for name in names[line]})),
            moments[line].date().isoformat() if moments else "",
            _id(line, row),
        )
        for line, row in rows
    ]


def read_requests(file: Path | str) -> list[tuple[str, str]]:
    """The id and the text of each row."""
    rows = read_table(Path(file), ("text",), _ALIASES)
    if not rows:
        raise UsageError(f"{file} has a header but no requests. Add a row for each.")
    _refuse_blanks(Path(file), [(line, "text") for line, row in rows if not row["text"]])
    return [(_id(line, row), row["text"]) for line, row in rows]


def _id(line: int, row: dict[str, str]) -> str:
    return row.get("id") or f"line {line}"


def _names(cell: str) -> list[str]:
    return [name for part in _BETWEEN_COMPONENTS.split(cell) if (name := " ".join(part.split()))]


def _usual_spellings(names: list[str]) -> dict[str, str]:
    """`Core`, `core` and `core.` are one component, under the commoner spelling."""
    usual: dict[str, str] = {}
    return {
        name: usual.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip(".。"), name)
        for name, _ in Counter(names).most_common()
    }


def _refuse_blanks(file: Path, blanks: list[tuple[int, str]]) -> None:
    faults = [f"{file}, line {line}: no {column}." for line, column in blanks]
    refuse_all(faults, "Fill in what is missing, or delete the row.")
