"""Options that several commands share, and the atlas that they describe."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from umlatlas.atlas import Atlas

Data = Annotated[Path | None, typer.Option("--data", metavar="DIR", help="The atlas.", show_default="./atlas")]
Json = Annotated[bool, typer.Option("--json", help="Print JSON Lines.")]
Model = Annotated[Path | None, typer.Option(metavar="FILE", help="A model from `train`, instead of the shipped one.")]
Device = Annotated[
    str | None, typer.Option(metavar="auto|cpu|cuda", help="Where the network runs.", show_default="auto")
]
Workers = Annotated[int | None, typer.Option(help="Decoder processes.", show_default="one a core")]
Keep = Annotated[list[str] | None, typer.Option(metavar="TYPE", help="Keep this type too, such as er or istar.")]
Types = Annotated[
    list[str] | None, typer.Option("--type", "-t", metavar="TYPE", help="Only this type. May be repeated.")
]
Words = Annotated[list[str] | None, typer.Argument(metavar="[TEXT]", help="Words in paths, headings and captions.")]
Id = Annotated[str, typer.Argument(metavar="ID", help="An id from `search`; its first few digits are enough.")]


def open_atlas(data: Path | None = None, **settings: Any) -> "Atlas":
    from umlatlas.atlas import Atlas  # here, so that --help does not wait for it

    return Atlas(data, **settings)
