"""extract"""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from umlatlas.atomic import write_whole
from umlatlas.cli.options import Data, Json, Model, Workers, open_atlas
from umlatlas.cli.output import complain, plain, print_json
from umlatlas.errors import AtlasError, UsageError, disk_failures
from umlatlas.records import Failure

if TYPE_CHECKING:
    from umlatlas.notation.extraction import Extracted

_MAY_FOLLOW_EACH_OTHER = "json", "plantuml", "text"


def extract(
    images: Annotated[list[str], typer.Argument(metavar="IMAGE", help="Image files, folders of them, or ids.")],
    to: Annotated[str, typer.Option(metavar="FORMAT", help="json, plantuml, xmi, istarml, pistar or text.")] = "json",
    notation: Annotated[
        str | None,
        typer.Option(
            "--as", metavar="class|istar", help="Read each picture as this notation.", show_default="the classifier's"
        ),
    ] = None,
    out: Annotated[
        Path | None, typer.Option("--out", "-o", metavar="FILE|DIR", help="Write here instead of printing.")
    ] = None,
    overlay: Annotated[
        Path | None, typer.Option(metavar="FILE|DIR", help="Draw what was found over each picture, as PNG.")
    ] = None,
    data: Data = None,
    model: Model = None,
    workers: Workers = None,
    json: Json = False,
) -> None:
    """Read class diagrams and iStar models out of pictures, or say in words what any diagram shows."""
    from umlatlas.notation.writing import format_named

    if json and to != "json":
        raise UsageError(f"--json and --to {to} ask for different formats. Leave one out.")
    suffix, is_one = format_named(to).suffix, len(images) == 1 and not Path(images[0]).is_dir()
    if not (is_one or out or to in _MAY_FOLLOW_EACH_OTHER):
        raise UsageError(f"Each {to} model needs a file of its own. Name a folder with --out.")
    models = _Destination(out, suffix, is_one, images) if out else None
    overlays = _Destination(overlay, ".overlay.png", is_one, images) if overlay else None
    given = 0
    with open_atlas(data, model=model, workers=workers) as atlas:
        for found in atlas.extract(*images, notation=notation, text=to == "text", overlay=bool(overlay)):
            failure = found if isinstance(found, Failure) else _give(found, to, models, overlays, is_one)
            if failure and to == "json" and not out:
                print_json({"path": failure.path, "error": failure.error})
            if failure:
                complain(plain(f"{failure.path}: {failure.error}."))
            given += not failure
    if not given:
        raise AtlasError("Nothing was extracted. Name pictures of diagrams, a folder of them, or ids from `search`.")


class _Destination:
    """A file for one picture, or a folder in which no two pictures get one name."""

    def __init__(self, place: Path, suffix: str, is_one: bool, inputs: list[str]) -> None:
        from umlatlas.notation.names import DistinctNames

        self._place, self._suffix, self._names = place, suffix, DistinctNames("-")
        self._is_file = is_one and bool(place.suffix) and not place.is_dir()
        if self._is_file and place.resolve() == Path(inputs[0]).resolve():
            raise UsageError(f"{place} is the picture itself. Choose another name.")

    def write(self, picture: str, content: bytes) -> None:
        file = self._place if self._is_file else self._place / (self._names.take(Path(picture).stem) + self._suffix)
        with disk_failures(f"write {file}"):
            write_whole(file, content)
        complain(plain(f"Wrote {file}"))


def _give(
    found: "Extracted", to: str, models: _Destination | None, overlays: _Destination | None, is_one: bool
) -> Failure | None:
    try:
        written = found.to(to)
    except AtlasError as error:
        return Failure(found.path, str(error).rstrip("."))
    if models:
        models.write(found.path, written.encode())
    elif to == "json":
        print_json(found.as_json())
    else:
        sys.stdout.write(written if is_one or to != "text" else f"{plain(found.path)}\n{written}\n")
    if overlays and found.overlay:
        overlays.write(found.path, found.overlay)
    return None
