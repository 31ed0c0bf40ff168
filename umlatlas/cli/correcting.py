"""correct"""

from pathlib import Path
from typing import Annotated

import typer

from umlatlas.cli.options import Data, Id, Json, open_atlas, switch
from umlatlas.cli.output import print_result
from umlatlas.errors import UsageError


def correct(
    id: Id,
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="The right model: JSON as from `extract`, or XMI.")
    ] = None,
    description: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The right description. Its first line is the alt text.")
    ] = None,
    withdraw: Annotated[bool, switch("Go back to the machine's reading.", "--withdraw")] = False,
    rater: Annotated[str | None, typer.Option(metavar="NAME", help="Who corrects.", show_default="your login")] = None,
    data: Data = None,
    json: Json = False,
) -> None:
    """Put a diagram's model or description right. No reading or crawl changes it afterwards."""
    if (file is not None) + (description is not None) + withdraw != 1:
        raise UsageError("Give one of a model's file, --description and --withdraw.")
    with open_atlas(data) as atlas:
        if file is not None:
            stored = atlas.models.correct(id, file, rater)
        else:
            stored = atlas.models.withdraw(id) if description is None else atlas.models.describe(id, description, rater)
    print_result(stored.account(), json, f"{stored.id[:12]}: {stored.description.summary}")
