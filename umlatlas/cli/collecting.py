"""collection save, add, exclude, show, list, delete"""

from typing import Annotated, Unpack

import typer

from umlatlas.cli.finding import print_diagrams
from umlatlas.cli.options import Data, FilterFlags, Json, Like, Words, open_atlas, switch, unpacked
from umlatlas.cli.output import complain, counted, print_result, print_table
from umlatlas.records import SavedCollection

app = typer.Typer(no_args_is_help=True, help="Save searches, and add or exclude single diagrams.")

Name = Annotated[str, typer.Argument(metavar="NAME", help="What the collection is called.")]
Ids = Annotated[list[str], typer.Argument(metavar="ID", help="Ids from `search`; their first digits are enough.")]


@app.command()
@unpacked
def save(
    name: Name,
    text: Words = None,
    like: Like = None,
    replace: Annotated[bool, switch("Change the search of an existing collection.", "--replace")] = False,
    data: Data = None,
    json: Json = False,
    **filters: Unpack[FilterFlags],
) -> None:
    """Save a search under a name. What later crawls find for it belongs too."""
    with open_atlas(data) as atlas:
        saved = atlas.collections.save(name, " ".join(text or ()), like=like, replace=replace, **filters)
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
    print_result(vars(saved) | {"diagrams": size}, json, f"{saved.name} has {counted(size, 'diagram')}.")


@app.command()
def show(
    name: Name,
    excluded: Annotated[bool, switch("List the excluded ones instead.", "--excluded")] = False,
    limit: Annotated[int | None, typer.Option("--limit", "-n", min=0, metavar="N", help="The most to show.")] = None,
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
    if json:
        for each, size in sized:
            _print_size(each, size, json)
    elif not sized:
        complain("There are no collections. Save one with `umlatlas collection save NAME TEXT`.")
    else:
        print_table(
            ("collection", "diagrams", "added", "excluded", "search"),
            ((each.name, f"{size:,}", each.added, each.excluded, _origin(each)) for each, size in sized),
        )


def _origin(saved: SavedCollection) -> str:
    if saved.manifest:
        return f"manifest {saved.manifest[:12]}"
    return "" if saved.search is None else saved.search or "all"


@app.command()
def delete(name: Name, data: Data = None) -> None:
    """Forget a collection. Its diagrams stay in the atlas."""
    with open_atlas(data) as atlas:
        atlas.collections.delete(name)
    complain(f"Deleted the collection {name}.")
