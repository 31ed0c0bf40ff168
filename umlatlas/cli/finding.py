"""search, show, export"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from umlatlas.cli.options import Data, Id, Json, Types, Words, open_atlas
from umlatlas.cli.output import complain, counted, print_json, print_table
from umlatlas.records import Diagram


class Format(StrEnum):
    imagefolder = "imagefolder"


def search(
    text: Words = None,
    types: Types = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=0, help="The most results to show.")] = 20,
    offset: Annotated[int, typer.Option(min=0, help="Results to pass over first.")] = 0,
    data: Data = None,
    json: Json = False,
) -> None:
    """Find diagrams by words and type."""
    with open_atlas(data) as atlas:
        results = atlas.search(" ".join(text or ()), type=types or (), limit=limit, offset=offset)
    if json:
        for hit in results.hits:
            print_json(hit)
    elif results.hits:
        print_table(
            ("id", "type", "confidence", "seen at"),
            ((hit.id[:12], hit.type, f"{hit.confidence:.2f}", _whereabouts(hit)) for hit in results.hits),
        )
    if not results.total:
        complain("No diagram matches. `umlatlas stats` shows what the atlas holds.")
    elif len(results.hits) < results.total:
        complain(f"{len(results.hits):,} of {counted(results.total, 'diagram')}; --limit and --offset give the rest.")


def _whereabouts(diagram: Diagram) -> str:
    first, *others = diagram.sightings
    repository = f"{'/'.join(first.source.split('/')[-2:])}: " if first.commit else ""
    return f"{repository}{first.path}{f' (+{len(others)})' if others else ''}"


def show(id: Id, data: Data = None, json: Json = False) -> None:
    """One diagram: its verdict, its file and everywhere it was seen."""
    with open_atlas(data) as atlas:
        print_diagram(atlas.show(id), json)


def print_diagram(diagram: Diagram, json: bool) -> None:
    if json:
        print_json(diagram)
        return
    likeliest = ", ".join(f"{name} {share:.2f}" for name, share in list(diagram.probabilities.items())[:3])
    rows = [
        ("id", diagram.id),
        ("type", f"{diagram.type}, by {'a person' if diagram.reviewed else 'the model'}"),
        ("kept", "yes" if diagram.kept else "no"),
        ("model", f"{diagram.model}: {likeliest}"),
        ("picture", f"{diagram.format.upper()}, {diagram.width} x {diagram.height}"),
        ("file", diagram.file or "not stored; once it has a type that is kept, the next crawl fetches it"),
    ]
    for sighting in diagram.sightings:
        rows.append(("seen at" if sighting.image_id == diagram.id else "copy at", sighting.url))
        facts = (
            sighting.page and f"page {sighting.page}",
            sighting.licence and f"licence {sighting.licence}",
            sighting.gone and f"gone, last seen {sighting.last_seen}",
        )
        lines = (sighting.page_url, "; ".join(str(fact) for fact in facts if fact), *sighting.words.splitlines())
        rows += [("", line) for line in lines if line]
    print_table(("", ""), rows)


def export(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    text: Words = None,
    types: Types = None,
    limit: Annotated[int | None, typer.Option("--limit", "-n", min=1, help="The most diagrams to export.")] = None,
    format: Annotated[Format, typer.Option(help="The layout of the data set.")] = Format.imagefolder,
    data: Data = None,
    json: Json = False,
) -> None:
    """Write the diagrams that a search finds as a data set."""
    with open_atlas(data) as atlas:
        number = atlas.export(folder, " ".join(text or ()), type=types or (), limit=limit)
    if json:
        print_json({"folder": str(folder), "format": format, "exported": number})
    else:
        print(f"Exported {counted(number, 'diagram')} to {folder.absolute()}")
