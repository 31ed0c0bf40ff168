"""All the tables, and their Markdown."""

from collections.abc import Iterator

from benchmarks.interfaces import on_an_atlas, on_examples, on_pictures
from benchmarks.interfaces.rows import Row, Table

TABLES = on_an_atlas.TABLE, on_pictures.TABLE, on_examples.TABLE


def markdown(table: Table, rows: list[Row], seconds: dict[str, dict], sizes: dict[str, str]) -> Iterator[str]:
    """`seconds` are by size, then by row and interface. `sizes` say what each is."""
    ways = [way for way in ("CLI", "Python", "API", "page") if any(way in row.ways for row in rows)]
    yield f"### {table.title}\n"
    yield from (f"- {size.capitalize()}: {description}." for size, description in sizes.items())
    yield f"\n| {'ms' if table.in_milliseconds else 'seconds'}, {' / '.join(sizes)} | {' | '.join(ways)} |"
    yield "|---" * (1 + len(ways)) + "|"
    for row in rows:
        cells = (
            " / ".join(_figure(seconds[size], (row.name, way), table) for size in sizes) if way in row.ways else ""
            for way in ways
        )
        yield f"| {' | '.join((row.name, *cells))} |"
    yield ""


def _figure(timed: dict, cell: tuple[str, str], table: Table) -> str:
    if cell not in timed:
        return "not timed"
    if (seconds := timed[cell]) is None:
        return "failed"
    number = float(f"{seconds * (1000 if table.in_milliseconds else 1):.2g}")
    return f"{number:,g}"
