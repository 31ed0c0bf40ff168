"""The options that say what a crawl takes, which `crawl` and `schedule add` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypedDict

import typer

from umlatlas.cli.options import open_atlas, panel, setting, switch

if TYPE_CHECKING:
    from umlatlas.atlas import Atlas
    from umlatlas.crawler.plan import Plan

Sources = Annotated[
    list[str] | None,
    typer.Argument(metavar="SOURCE", help="A folder, a file, owner/name, org:NAME, search:QUERY, all: or a URL."),
]
Queue = Annotated[bool, switch("Leave the work to the cluster's workers.", "--queue")]

_TAKING = "What to take"
_taking, _stopping = panel(_TAKING), panel("When to stop")


class PlanFlags(TypedDict):
    lists: Annotated[list[Path] | None, _taking("A list of sources, or a manifest.", "--from", metavar="FILE")]
    keep: Annotated[list[str] | None, setting("keep", "TYPE", _TAKING)]
    depth: Annotated[int | None, setting("depth", "N", _TAKING)]
    forks: Annotated[bool | None, setting("forks", under=_TAKING)]
    wikis: Annotated[bool | None, setting("wikis", under=_TAKING)]
    lfs: Annotated[bool | None, setting("lfs", under=_TAKING)]
    sample: Annotated[int | None, _taking("Visit only so many of the sources, at random.", metavar="N")]
    seed: Annotated[int | None, _taking("Fixes the sample, and shuffles the order.", metavar="S")]
    no_text: Annotated[bool, _taking("Leave the words inside pictures for `read`.", "--no-text")]
    until: Annotated[list[str] | None, _stopping("When the atlas keeps so many diagrams.", metavar="[TYPE=]N")]
    max_time: Annotated[str | None, _stopping("After this long, such as 45m or 6h.", metavar="TIME")]
    max_disk: Annotated[str | None, _stopping("After storing this much, such as 20GB.", metavar="SIZE")]


def atlas_and_plan(data: Path | None, flags: PlanFlags, **settings: Any) -> tuple["Atlas", "Plan"]:
    plan: Any = dict(flags)
    plan["text"] = not plan.pop("no_text")
    settings |= {name: plan.pop(name) for name in ("keep", "depth", "forks", "wikis", "lfs")}
    return open_atlas(data, **settings), plan
