"""Export as an imagefolder: a folder for each type, and one metadata.jsonl."""

import json
import shutil
from collections.abc import Iterable
from pathlib import Path

from umlatlas.atomic import scratch_beside
from umlatlas.catalog.files import read_stored
from umlatlas.errors import AtlasError, UsageError
from umlatlas.imaging.formats import EXTENSIONS
from umlatlas.records import Diagram

_SIGHTING_TEXTS = (
    "image_id",
    "source",
    "path",
    "url",
    "page_url",
    "commit",
    "words",
    "licence",
    "first_seen",
    "last_seen",
)


def export_imagefolder(diagrams: Iterable[Diagram], folder: Path) -> int:
    """The folder appears when it is complete. Returns the number of diagrams."""
    folder = folder.expanduser().resolve()
    # A folder that exists may be a mount point or someone's working folder, so it is filled and not replaced.
    scratch, number = scratch_beside(folder / "export" if folder.is_dir() else folder), 0
    try:
        if folder.exists() and (folder.is_file() or any(each.suffix != ".partial" for each in folder.iterdir())):
            raise UsageError(f"{folder} already holds something. Export to a new or empty folder.")
        scratch.mkdir(parents=True)
        with (scratch / "metadata.jsonl").open("w", encoding="utf-8") as metadata:
            for diagram in diagrams:
                print(json.dumps(_exported(diagram, scratch)), file=metadata)
                number += 1
        if not number:
            raise AtlasError("No diagram matches, so nothing was exported.")
        if scratch.parent != folder:
            scratch.replace(folder)
        else:
            for entry in sorted(scratch.iterdir(), key=Path.is_file):
                entry.replace(folder / entry.name)
    except OSError as error:
        raise AtlasError(f"Cannot export to {folder}: {error}") from error
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return number


def _exported(diagram: Diagram, folder: Path) -> dict[str, object]:
    original = shown = Path(diagram.type, f"{diagram.id}.{EXTENSIONS[diagram.format]}")
    (folder / diagram.type).mkdir(exist_ok=True)
    try:
        data = read_stored(str(diagram.file))
    except FileNotFoundError:
        raise AtlasError(f"The atlas has lost {diagram.file}. Copy it back from {diagram.sightings[0].url}.") from None
    (folder / original).write_bytes(data)
    if diagram.format == "svg":  # data set loaders read only rasters
        from umlatlas.imaging.picture import decode

        shown = original.with_suffix(".png")
        decode(data, "RGB").pixels.save(folder / shown, compress_level=1)
    first = diagram.sightings[0]
    return {
        "file_name": shown.as_posix(),
        "original": original.as_posix(),
        "id": diagram.id,
        "label": diagram.type,
        "confidence": diagram.confidence,
        "labelled_by": "person" if diagram.reviewed else "model",
        "model": diagram.model,
        "width": diagram.width,
        "height": diagram.height,
        "phash": diagram.phash,
        "text": diagram.text or "",
        "source": first.source,
        "path": first.path,
        "url": first.url,
        # Empty text rather than null: loaders infer a column's type from the first rows.
        "sightings": [{name: getattr(each, name) or "" for name in _SIGHTING_TEXTS} for each in diagram.sightings],
    }
