"""serve"""

from typing import Annotated

import typer

from umlatlas.cli.options import Data, open_atlas
from umlatlas.cli.output import complain


def serve(
    data: Data = None,
    host: Annotated[
        str,
        typer.Option(metavar="ADDRESS", help="Where to listen. Off loopback, visitors get a read-only, public view."),
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="The port; 0 takes any free one.")] = 8000,
) -> None:
    """Search and browse the atlas in a web browser, or through a JSON API."""
    from umlatlas.web.server import run_server

    with open_atlas(data) as atlas:
        run_server(atlas, host, port, complain)
