"""CSV files as people save them: any usual separator, a title above the header, stray spaces, empty rows."""

import csv
import io
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from umlatlas.errors import UsageError
from umlatlas.labels import label_spelling

SEPARATORS = ",;\t|"
FENCE = "```"
"""Closes a table that was pasted from Markdown."""
_NO_SEPARATOR, _END = "\x1f", "\uffff"
_MOST_LINES_ABOVE_HEADER, _MOST_FAULTS, _MOST_COLUMNS = 20, 10, 2000
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "'")


def as_text(cell: str) -> str:
    """So that a spreadsheet does not run it as a formula."""
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell


def from_text(cell: str) -> str:
    return cell.removeprefix("'")


@contextmanager
def reading(file: Path | str) -> Iterator[None]:
    """Around the reading of any file that a user has named."""
    try:
        yield
    except OSError as error:
        remedy = "Get permission to read it." if isinstance(error, PermissionError) else "Check the file's name."
        raise UsageError(f"Cannot read {file}: {error.strerror}. {remedy}") from error
    except UnicodeDecodeError as error:
        raise UsageError(f"{file} is not UTF-8 text. Save it as UTF-8; in Excel, as CSV UTF-8.") from error


def read_text(file: Path) -> str:
    with reading(file):
        return file.read_text(encoding="utf-8-sig")


def refuse_all(faults: Sequence[str], remedy: str) -> None:
    """Names the first few faults of a file together, so that they can be mended in one go."""
    if faults:
        more = [f"... and {len(faults) - _MOST_FAULTS:,} more."] * (len(faults) > _MOST_FAULTS)
        raise UsageError("\n".join([*faults[:_MOST_FAULTS], *more, remedy]))


def read_table(
    file: Path, required: Collection[str], aliases: Mapping[str, str] | None = None
) -> list[tuple[int, dict[str, str]]]:
    """Rows with their line numbers. Column names are given in lower case, with `_` for spaces."""
    if not (header := _header(text := read_text(file), required, aliases or {})):
        raise UsageError(f"{file} needs a header row with the columns {', '.join(required)}.")
    if (width := len(header.names)) > _MOST_COLUMNS:
        raise UsageError(f"{file} has over {_MOST_COLUMNS:,} columns. Delete those that are not needed.")
    if repeated := {name for name in header.names if name and header.names.count(name) > 1}:
        raise UsageError(f"{file} has more than one column for {', '.join(sorted(repeated))}. Rename or delete one.")
    rows = []
    for line, row in split_lines(file, io.StringIO(text), header.separator):
        cells = [cell.strip() for cell in row]
        if line <= header.line or "".join(cells) in ("", FENCE) or row == header.typed:
            continue
        if any(cells[width:]):
            raise UsageError(f"{file}, line {line}: more cells than the header has. Quote cells that hold a separator.")
        rows.append((line, dict.fromkeys(header.names, "") | dict(zip(header.names, cells, strict=False))))
    return rows


def has_columns(file: Path, required: Collection[str]) -> bool:
    return _header(read_text(file), required, {}) is not None


def split_lines(file: Path, lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    """The cells of each row, with the line that it ends on. Each line has its line end."""
    reader = csv.reader(chain(lines, [_END]), delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            if cells == [_END]:
                return
            if cells and cells[-1].endswith(_END):
                raise csv.Error("a quote is never closed")
            yield reader.line_num, cells
            start = reader.line_num + 1
    except csv.Error as error:
        raise UsageError(
            f'{file}, line {start}: {error}. Close the quote, and write one inside a cell as "".'
        ) from None


class _Header(NamedTuple):
    line: int
    separator: str
    typed: list[str]
    names: list[str]


def _header(text: str, required: Collection[str], aliases: Mapping[str, str]) -> _Header | None:
    start, found = text[: csv.field_size_limit()].split("\n")[: _MOST_LINES_ABOVE_HEADER + 1], []
    for separator in SEPARATORS:
        reader = csv.reader((f"{line}\n" for line in start), delimiter=separator, skipinitialspace=True)
        for cells in reader:
            names = [aliases.get(name, name) for name in map(label_spelling, cells)]
            if set(required) <= set(names):
                found.append(_Header(reader.line_num, separator, cells, names))
    if found and all(len(each.names) == 1 for each in found):  # so a comma in a row parts nothing
        return found[0]._replace(separator=_NO_SEPARATOR)
    return found[0] if found else None
