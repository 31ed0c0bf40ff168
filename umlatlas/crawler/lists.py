"""Lists of sources as people keep them: one a line, or in one column of a table."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from os.path import lexists
from pathlib import Path

from umlatlas.crawler.sources import Source, is_remote, source_of_link
from umlatlas.errors import UsageError
from umlatlas.imaging.formats import has_image_name
from umlatlas.labels import label_spelling
from umlatlas.settings import Settings
from umlatlas.spreadsheet import FENCE, SEPARATORS, read_text, split_lines

Line = tuple[int, list[str]]

_HEADINGS = (
    *("source", "sources", "image_url", "html_url", "url", "urls", "link", "links", "repo_url", "repository_url"),
    *("full_name", "namewithowner", "repo", "repos", "repository", "repositories", "repo_name", "project", "name"),
)
_OWNER_AND_NAME = ({"owner", "user", "org", "organisation", "organization"}, {"name", "repo", "repository", "project"})
_DECORATION = re.compile(r"^\s*([-*]|\d+[.)])\s+|\s+#\s.*")
_LINES_JUDGED = 200


def sources_in(file: Path, settings: Settings) -> Iterator[Source]:
    lines = _with_full_names(_table(file))
    first = next((at for at, (_, cells) in enumerate(lines) if any(_is_source(cell, file) for cell in cells)), None)
    if first is None:
        raise UsageError(f"{file} lists no sources. Put owner/name, a URL or a path on each line, or in one column.")
    headings = next((cells for _, cells in reversed(lines[:first]) if len(cells) >= len(lines[first][1])), [])
    column = _column(file, lines[first:][:_LINES_JUDGED], headings, settings)
    for number, cells in lines[first:]:
        cell = "".join(cells[column : column + 1])
        if cells == headings or label_spelling(cell) in ("", "total"):
            continue
        try:
            if not _is_source(cell, file):
                raise UsageError(f"{cell!r} is not owner/name, a URL or a path. Start a remark with #.")
            yield source_of_link(str(beside) if lexists(beside := file.parent / cell) else cell, settings)
        except UsageError as error:
            raise UsageError(f"{file}, line {number}: {error}") from None


def _table(file: Path) -> list[Line]:
    texts = [_DECORATION.sub("", line) for line in read_text(file).split("\n")]
    texts = ["" if text.lstrip().startswith(("#", FENCE)) else text for text in texts]
    judged = [text for text in texts if text.strip()][:_LINES_JUDGED]
    widths = {each: _usual_width(judged, each) for each in SEPARATORS}
    separator = max(widths, key=lambda each: widths[each])
    if widths[separator] < 2:
        rows = [(number, [text.strip().strip('"').rstrip(",;")]) for number, text in enumerate(texts, 1)]
    else:
        rows = list(split_lines(file, (f"{text}\n" for text in texts), separator))
    return [(number, [cell.strip() for cell in cells]) for number, cells in rows if "".join(cells).strip()]


def _usual_width(lines: list[str], separator: str) -> int:
    """A search may hold commas, and so may the URL of an image."""
    widths: Counter[int] = Counter()
    for line in lines:
        cells = next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator))
        is_one_url = re.fullmatch(r"https?://\S+", line) and has_image_name(line) and line.count("://") == 1
        widths[1 if is_one_url or line.startswith("search:") else len(cells)] += 1
    return max(widths, key=lambda width: (widths[width], width), default=1)


def _with_full_names(lines: list[Line]) -> list[Line]:
    """Joins a column of owners to one of names, where no other column names the repository."""
    for at, (_, cells) in enumerate(lines[:20]):
        headings = [label_spelling(cell) for cell in cells]
        owner, name = (next((n for n, each in enumerate(headings) if each in names), None) for names in _OWNER_AND_NAME)
        if owner is not None and name is not None:
            rows = [(number, row) for number, row in lines[at + 1 :] if len(row) > max(owner, name) and row != cells]
            has_whole_names = set(headings) & set(_HEADINGS) - _OWNER_AND_NAME[1] or any(
                "/" in row[name] for _, row in rows
            )
            return lines if has_whole_names else [(number, [f"{row[owner]}/{row[name]}"]) for number, row in rows]
    return lines


def _is_source(cell: str, file: Path) -> bool:
    if is_remote(cell):
        return not re.search(r"\s.*://", cell) and not re.fullmatch(r"[\d/]+|n/a", cell, re.IGNORECASE)
    if not cell.strip("./") or label_spelling(cell) in _HEADINGS:
        return False
    return cell.startswith(("/", "./", "../", "~")) or lexists(cell) or lexists(file.parent / cell)


def _column(file: Path, lines: list[Line], headings: list[str], settings: Settings) -> int:
    found = Counter(at for _, cells in lines for at, cell in enumerate(cells) if _is_source(cell, file))
    columns = [at for at in sorted(found) if 2 * found[at] > max(found.values())]
    if len(columns) == 1:
        return columns[0]
    # Such as a project beside the link to one of its files, which says more.
    cells = next(
        (cells for _, cells in lines if all(at < len(cells) and _is_source(cells[at], file) for at in columns)), None
    )
    sources = {at: _parsed(cells[at], settings) for at in columns} if cells else {}
    if len({source and source.key for source in sources.values()}) == 1:
        return max(columns, key=lambda at: len(source.within[0]) if (source := sources[at]) else 0)
    named = {label_spelling(headings[at]): at for at in columns if at < len(headings)}
    if (chosen := next((named[heading] for heading in _HEADINGS if heading in named), None)) is None:
        numbers = " and ".join(str(at + 1) for at in columns)
        raise UsageError(f"In {file}, columns {numbers} could each be the sources. Put the heading source over one.")
    return chosen


def _parsed(cell: str, settings: Settings) -> Source | None:
    try:
        return source_of_link(cell, settings)
    except UsageError:
        return None
