"""collection save, add, exclude, show, list, delete"""

from typing import Annotated

import typer

from umlatlas.cli import options
from umlatlas.cli.finding import filters_in, print_diagrams
from umlatlas.cli.options import Data, Json, open_atlas
from umlatlas.cli.output import complain, counted, print_json, print_table
from umlatlas.records import SavedCollection

app = typer.Typer(no_args_is_help=True, help="Saved searches, with single diagrams added or excluded.")

Name = Annotated[str, typer.Argument(metavar="NAME")]
Ids = Annotated[list[str], typer.Argument(metavar="ID...", help="Ids from `search`; their first digits are enough.")]


@app.command()
def save(
    context: typer.Context,
    name: Name,
    text: options.Words = None,
    like: options.Like = None,
    type: options.Types = None,
    licence: options.Licences = None,
    source: options.Origins = None,
    owner: options.Owners = None,
    language: options.Languages = None,
    size: options.Sizes = None,
    year: options.Years = None,
    min_confidence: options.MinConfidence = None,
    since: options.Since = None,
    before: options.Before = None,
    reviewed: options.Reviewed = None,
    replace: Annotated[bool, typer.Option("--replace", help="Change the search of an existing collection.")] = False,
    data: Data = None,
    json: Json = False,
) -> None:
    """Save a search under a name. What later crawls find for it belongs too."""
    with open_atlas(data) as atlas:
        saved = atlas.collections.save(name, " ".join(text or ()), like=like, replace=replace, **filters_in(context))
        _print_size(saved, atlas.collections.size(saved.name), json)


@app.command()
def add(name: Name, ids: Ids, data: Data = None, json: Json = False) -> None:
    """Put diagrams in a collection, which is started if need be."""
    with open_atlas(data) as atlas:
        _print_size(saved := atlas.collections.add(name, *ids), atlas.collections.size(saved.name), json)


@app.command()
def exclude(name: Name, ids: Ids, data: Data = None, json: Json = False) -> None:
    """Keep diagrams out of a collection, though its search finds them."""
    with open_atlas(data) as atlas:
        _print_size(atlas.collections.exclude(name, *ids), atlas.collections.size(name), json)


def _print_size(saved: SavedCollection, size: int, json: bool) -> None:
    if json:
        print_json(vars(saved) | {"diagrams": size})
    else:
        print(f"{saved.name} has {counted(size, 'diagram')}.")


@app.command()
def show(
    name: Name,
    excluded: Annotated[bool, typer.Option("--excluded", help="Those that were excluded instead.")] = False,
    limit: Annotated[int | None, typer.Option("--limit", "-n", min=0, help="The most to show.")] = None,
    data: Data = None,
    json: Json = False,
) -> None:
    """List a collection's diagrams."""
    with open_atlas(data) as atlas:
        print_diagrams((atlas.collections.excluded if excluded else atlas.collections.diagrams)(name, limit), json)


@app.command("list")
def list_all(data: Data = None, json: Json = False) -> None:
    """List the collections."""
    with open_atlas(data) as atlas:
        sized = [(each, atlas.collections.size(each.name)) for each in atlas.collections.all()]
    for each, size in sized if json else ():
        _print_size(each, size, json)
    if not json:
        print_table(
            ("collection", "diagrams", "added", "excluded", "search"),
            ((each.name, f"{size:,}", each.added, each.excluded, _origin(each)) for each, size in sized),
        )


def _origin(saved: SavedCollection) -> str:
    return (
        f"manifest {saved.manifest[:12]}" if saved.manifest else "" if saved.search is None else saved.search or "all"
    )


@app.command()
def delete(name: Name, data: Data = None) -> None:
    """Forget a collection. Its diagrams stay in the atlas."""
    with open_atlas(data) as atlas:
        atlas.collections.delete(name)
    complain(f"Deleted the collection {name}.")
