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
Sources = Annotated[
    list[str] | None,
    typer.Argument(metavar="[SOURCE]...", help="A folder, a file, owner/name, org:NAME, search:QUERY, all: or a URL."),
]
Lists = Annotated[list[Path] | None, typer.Option("--from", metavar="FILE", help="A list of sources, or a manifest.")]
Depth = Annotated[int | None, typer.Option(help="Links to follow from a start page.", show_default="8")]
Forks = Annotated[bool, typer.Option("--forks", help="Also take the forks in GitHub's lists.")]
Wikis = Annotated[bool, typer.Option("--wikis", help="Also take each GitHub repository's wiki.")]
Lfs = Annotated[bool, typer.Option("--lfs", help="Also fetch from Git LFS, which spends the owner's bandwidth.")]
Sample = Annotated[int | None, typer.Option(metavar="N", help="Visit only a random sample of the sources.")]
SampleSeed = Annotated[int | None, typer.Option(metavar="S", help="Fixes the sample, and shuffles the order.")]
Until = Annotated[list[str] | None, typer.Option(metavar="[TYPE=]N", help="Stop when the atlas keeps so many.")]
MaxTime = Annotated[str | None, typer.Option(metavar="TIME", help="Stop after this long, such as 45m or 6h.")]
MaxDisk = Annotated[str | None, typer.Option(metavar="SIZE", help="Stop after storing this much, such as 20GB.")]
Queue = Annotated[bool, typer.Option("--queue", help="Leave the work to the cluster's workers.")]
Types = Annotated[
    list[str] | None,
    typer.Option("--type", "-t", metavar="TYPE", help="A type, or structure, behaviour or interaction."),
]
Words = Annotated[
    list[str] | None, typer.Argument(metavar="[TEXT]", help="Words in the picture, its path or its caption.")
]
NoText = Annotated[bool, typer.Option("--no-text", help="Leave the words inside pictures for `read`.")]
Like = Annotated[str | None, typer.Option(metavar="IMAGE|ID", help="The diagrams that look most like this one.")]
Licences = Annotated[
    list[str] | None, typer.Option("--licence", "--license", metavar="SPDX", help="Such as MIT, permissive or unknown.")
]
Origins = Annotated[
    list[str] | None, typer.Option("--source", metavar="SOURCE", help="owner/name, a site's host or a folder.")
]
Owners = Annotated[list[str] | None, typer.Option("--owner", metavar="NAME", help="A repository's owner.")]
Languages = Annotated[
    list[str] | None, typer.Option("--language", metavar="NAME", help="A repository's main language.")
]
Sizes = Annotated[list[str] | None, typer.Option("--size", metavar="small|medium|large", help="From 600 and 1,600 px.")]
Years = Annotated[list[str] | None, typer.Option("--year", metavar="YEAR", help="First seen in this year.")]
MinConfidence = Annotated[float | None, typer.Option(metavar="0..1", help="At least this confidence.")]
Since = Annotated[str | None, typer.Option(metavar="DATE", help="First seen on this day or later.")]
Before = Annotated[str | None, typer.Option(metavar="DATE", help="First seen before this day.")]
Reviewed = Annotated[bool | None, typer.Option("--reviewed/--unreviewed", help="Whether a person gave the label.")]
Rater = Annotated[str | None, typer.Option(metavar="NAME", help="Who gives the labels.", show_default="your login")]
Id = Annotated[str, typer.Argument(metavar="ID", help="An id from `search`; its first few digits are enough.")]


def open_atlas(data: Path | None = None, **settings: Any) -> "Atlas":
    from umlatlas.atlas import Atlas  # here, so that --help does not wait for it

    return Atlas(data, **settings)
