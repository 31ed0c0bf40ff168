"""search, show"""

from collections.abc import Iterable
from typing import Annotated, Unpack

import typer

from umlatlas.cli.options import Data, FilterFlags, Id, Json, Like, Words, open_atlas, switch, unpacked
from umlatlas.cli.output import complain, counted, plain, print_json, print_table
from umlatlas.records import UNMODELLED, Diagram, Results


@unpacked
def search(
    text: Words = None,
    like: Like = None,
    limit: Annotated[int, typer.Option("--limit", "-n", min=0, metavar="N", help="The most results to show.")] = 20,
    offset: Annotated[int, typer.Option(min=0, metavar="N", help="Results to pass over first.")] = 0,
    facets: Annotated[bool, switch("Count the matches by type, licence and so on instead.", "--facets")] = False,
    data: Data = None,
    json: Json = False,
    **filters: Unpack[FilterFlags],
) -> None:
    """Find diagrams by words, by example and by filters."""
    with open_atlas(data) as atlas:
        words, limit = " ".join(text or ()), 0 if facets else limit
        results = atlas.search(words, like=like, limit=limit, offset=offset, facets=facets, **filters)
        unread = atlas.health().unread if words and (results.forgiven or not results.total) else 0
    if unread:
        complain(f"The words in {counted(unread, 'diagram')} have not been read yet. `umlatlas read` reads them.")
    if results.forgiven:
        complain("Nothing has exactly those words, so these allow for a slip or a missing word.")
    if results.unmodelled:
        complain(UNMODELLED.format(results.unmodelled))
    if facets:
        _print_facets(results, json)
    elif json:
        for hit in results.hits:
            print_json(hit)
    elif results.hits:
        print_table(
            ("id", "type", "likeness" if like else "confidence", "seen at"),
            (
                (hit.id[:12], hit.type, f"{hit.score if like else hit.confidence:.2f}", _whereabouts(hit))
                for hit in results.hits
            ),
        )
    if not results.total:
        complain("No diagram matches. `umlatlas stats` shows what the atlas holds.")
    elif len(results.hits) < results.total and not facets:
        complain(f"{len(results.hits):,} of {counted(results.total, 'diagram')}; --limit and --offset give the rest.")


def _print_facets(results: Results, json: bool) -> None:
    if json:
        print_json({"total": results.total, "facets": results.facets})
    elif results.total:
        counts = {
            facet: ", ".join(f"{value} {number:,}" for value, number in values.items())
            for facet, values in results.facets.items()
        }
        print_table(
            ("", ""), [("total", f"{results.total:,}"), *((facet, text) for facet, text in counts.items() if text)]
        )


def print_diagrams(diagrams: Iterable[Diagram], json: bool) -> None:
    for each in diagrams:
        if json:
            print_json(each)
        else:
            print(plain(f"{each.id[:12]}  {each.type:20} {_whereabouts(each)}"))


def _whereabouts(diagram: Diagram) -> str:
    first, others = diagram.sightings[0], diagram.sighting_count - 1
    repository = f"{'/'.join(first.source.split('/')[-2:])}: " if first.commit else ""
    return f"{repository}{first.path}{f' (+{others})' if others else ''}"


def show(id: Id, data: Data = None, json: Json = False) -> None:
    """Show one diagram: its type, its file and everywhere it was seen."""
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
    rows.append(("text", " | ".join(diagram.text.splitlines()) if diagram.text is not None else "not read yet"))
    rows += [("shows", diagram.summary)] if diagram.summary else []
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
