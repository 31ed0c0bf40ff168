"""Options that several commands share, and the atlas that they describe."""

import inspect
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypedDict, TypeVar, get_args

import typer

from umlatlas.settings import described

if TYPE_CHECKING:
    from umlatlas.atlas import Atlas

Command = TypeVar("Command", bound=Callable[..., None])


def unpacked(command: Command) -> Command:
    """Shows Typer each key of `**flags: Unpack[SomeFlags]` as an option, so that commands can share a set of them."""
    *own, shared = (signature := inspect.signature(command)).parameters.values()
    for name, option in get_args(shared.annotation)[0].__annotations__.items():
        default = False if get_args(option)[0] is bool else None
        own.append(inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=option))
    vars(command)["__signature__"] = signature.replace(parameters=own)
    return command


def switch(help: str, *names: str, **details: Any) -> Any:
    return typer.Option(*names, help=help, metavar="", **details)  # or --help would seem to ask for a <bool>


def panel(title: str) -> Callable[..., Any]:
    """Makes options that --help lists under a title of their own."""
    return lambda help, *names, metavar="", **details: typer.Option(
        *names, help=help, metavar=metavar, rich_help_panel=title, **details
    )


def setting(name: str, metavar: str = "", under: str | None = None) -> Any:
    about, default = described(name)
    return typer.Option(f"--{name}", metavar=metavar, help=about, show_default=default or False, rich_help_panel=under)


Data = Annotated[Path | None, setting("data", "DIR")]
Model = Annotated[Path | None, setting("model", "FILE")]
Device = Annotated[str | None, setting("device", "NAME")]
Workers = Annotated[int | None, setting("workers", "N")]
Json = Annotated[bool, switch("Print JSON Lines.", "--json")]
Rater = Annotated[str | None, typer.Option(metavar="NAME", help="Who gives the labels.", show_default="your login")]
Id = Annotated[str, typer.Argument(metavar="ID", help="An id from `search`; its first few digits are enough.")]
Words = Annotated[
    list[str] | None, typer.Argument(metavar="TEXT", help="Words in the picture, its path or its caption.")
]
Like = Annotated[str | None, typer.Option(metavar="IMAGE|ID", help="The diagrams that look most like this one.")]

_filter = panel("Filters")


class FilterFlags(TypedDict):
    type: Annotated[
        list[str] | None,
        _filter("A type, such as class; or structure, behaviour or interaction.", "--type", "-t", metavar="TYPE"),
    ]
    licence: Annotated[
        list[str] | None,
        _filter(
            "The repository's licence, such as MIT; or permissive or unknown.", "--licence", "--license", metavar="SPDX"
        ),
    ]
    source: Annotated[list[str] | None, _filter("owner/name, a site's host or a folder.", "--source", metavar="SOURCE")]
    owner: Annotated[list[str] | None, _filter("The repository's owner.", metavar="NAME")]
    language: Annotated[list[str] | None, _filter("The repository's main language.", metavar="NAME")]
    size: Annotated[
        list[str] | None, _filter("small; medium, from 600 px; or large, from 1,600.", "--size", metavar="SIZE")
    ]
    year: Annotated[list[str] | None, _filter("First seen by a crawl in this year.", "--year", metavar="YEAR")]
    since: Annotated[str | None, _filter("First seen on this day, such as 2026-03-31, or later.", metavar="DATE")]
    before: Annotated[str | None, _filter("First seen before this day.", metavar="DATE")]
    min_confidence: Annotated[float | None, _filter("At least this confidence in the type.", metavar="0..1")]
    reviewed: Annotated[bool | None, _filter("Whether a person gave the type.", "--reviewed/--unreviewed")]


def open_atlas(data: Path | None = None, **settings: Any) -> "Atlas":
    from umlatlas.atlas import Atlas  # here, so that --help does not wait for it

    return Atlas(data, **settings)
