"""Class models from the sources that PlantUML and draw.io embed in their pictures."""

import struct

from umlatlas.errors import UsageError
from umlatlas.imaging.embedded import embedded_source
from umlatlas.imaging.svg.css import leading_number
from umlatlas.imaging.svg.document import parse_svg
from umlatlas.notation.json_form import as_json, from_json
from umlatlas.notation.model import Model
from umlatlas.reader.sources.drawio import drawio_model
from umlatlas.reader.sources.plantuml import plantuml_model

__all__ = ["model_from_source"]


def model_from_source(data: bytes, format: str) -> Model | None:
    """None where there is no source, it is no class diagram, or the picture may differ from it.

    Only draw.io gives positions. They are in the file's own pixels: for an SVG, those of its width and height.
    """
    source = embedded_source(data, format)
    if source is None or source.tool == "mermaid":
        return None
    model = plantuml_model(source.text) if source.tool == "plantuml" else drawio_model(source.text, _size(data, format))
    try:
        return model if model and from_json(as_json(model)) else None
    except UsageError:  # past a limit, so that once stored it could not be loaded
        return None


def _size(data: bytes, image_format: str) -> tuple[float, float]:
    if image_format == "png":
        return struct.unpack_from(">II", data, offset=16)
    root = parse_svg(data)
    return leading_number(root.get("width")), leading_number(root.get("height"))
