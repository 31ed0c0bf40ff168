"""CSV files as people save them: any usual separator, a title above the header, stray spaces, empty rows."""

import csv
import io
from collections.abc import Collection, Mapping
from pathlib import Path

from umlatlas.errors import UsageError
from umlatlas.labels import label_spelling

SEPARATORS = ",;\t|"
_MOST_LINES_ABOVE_HEADER = 20
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def as_text(cell: str) -> str:
    """So that a spreadsheet does not run it as a formula."""
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell


def from_text(cell: str) -> str:
    return cell.removeprefix("'")


def read_text(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8-sig")
    except OSError as error:
        raise UsageError(f"Cannot read {file}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{file} is not UTF-8 text. Save it as CSV UTF-8.") from error


def read_table(
    file: Path, required: Collection[str], aliases: Mapping[str, str] | None = None
) -> list[tuple[int, dict[str, str]]]:
    """Rows with their line numbers. Column names are given in lower case, with `_` for spaces."""
    if not (table := _table(file, read_text(file), required, aliases or {})):
        raise UsageError(f"{file} needs a header row with the columns {', '.join(required)}.")
    return _rows(file, *table)


def has_columns(file: Path, required: Collection[str]) -> bool:
    start = read_text(file).split("\n", _MOST_LINES_ABOVE_HEADER + 1)[: _MOST_LINES_ABOVE_HEADER + 1]
    return _table(file, "\n".join(line[: csv.field_size_limit()] for line in start), required, {}) is not None


def _table(
    file: Path, text: str, required: Collection[str], aliases: Mapping[str, str]
) -> tuple[list[str], list[tuple[int, list[str]]], list[str]] | None:
    """The names of the columns, the lines under them, and the header as it was typed."""
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            for cells in reader:
                names = [aliases.get(name, name) for name in map(label_spelling, cells)]
                if set(required) <= set(names):
                    return names, [(reader.line_num, row) for row in reader], cells
                if reader.line_num > _MOST_LINES_ABOVE_HEADER:
                    break
        except csv.Error as error:
            raise UsageError(f"{file}, line {reader.line_num}: {error}.") from error
    return None


def _rows(
    file: Path, names: list[str], lines: list[tuple[int, list[str]]], header: list[str]
) -> list[tuple[int, dict[str, str]]]:
    if repeated := {name for name in names if name and names.count(name) > 1}:
        raise UsageError(f"{file} has more than one column for {', '.join(sorted(repeated))}.")
    rows = []
    for line, row in lines:
        cells = [cell.strip() for cell in row]
        if any(cells[len(names) :]):
            raise UsageError(f"{file}, line {line}: more cells than the header has. Quote cells that hold a separator.")
        if any(cells) and row != header:
            rows.append((line, dict.fromkeys(names, "") | dict(zip(names, cells, strict=False))))
    return rows
