"""The class model on a draw.io page."""

from dataclasses import replace

from umlatlas.notation.model import Class, ClassModel
from umlatlas.reader.drawio import parse_page
from umlatlas.reader.sources.drawio.boxes import Boxes
from umlatlas.reader.sources.drawio.cells import TooMany, read_cells
from umlatlas.reader.sources.drawio.edges import Edges
from umlatlas.reader.sources.drawio.placing import placement

__all__ = ["drawio_model"]

_MOST_ROWS = 20_000
_MOST_LOOSE_LINES, _MOST_FOREIGN_SHAPES = 0.25, 0.15


def drawio_model(source: str, picture_size: tuple[float, float]) -> ClassModel | None:
    """None where it is no class diagram, is not what the picture shows, or so freehand that the pixels tell more."""
    root = parse_page(source)
    cells = read_cells(root)
    if sum(len(cell.rows) or 1 for cell in cells) > _MOST_ROWS:
        return None
    try:
        boxes = Boxes(cells)
        edges = Edges(cells, boxes)
    except TooMany:
        return None
    classes = boxes.classes(edges.joined)
    is_loose = edges.loose > _MOST_LOOSE_LINES * len(edges.relations)
    if is_loose or len(boxes.foreign) > _MOST_FOREIGN_SHAPES * len(classes):
        return None
    if not _is_class_diagram(classes, edges):
        return None
    # The whole first page is embedded even if a selection or another page was exported. Only its size can tell.
    if not (place := placement(root, cells, picture_size)):
        return None
    return ClassModel(
        [replace(each, box=each.box and place.box(each.box)) for each in classes],
        [replace(each, points=list(map(place.point, each.points))) for each in edges.relations],
    )


def _is_class_diagram(classes: list[Class], edges: Edges) -> bool:
    relations = edges.relations
    with_members = sum(bool(each.attributes or each.operations) for each in classes)
    telling = sum(
        each.kind not in ("association", "dependency") or bool(each.target_multiplicity) for each in relations
    )
    has_operations = any(each.operations for each in classes)
    with_values = sum(
        any(row.default and not row.type for row in each.attributes) or ":" in each.name for each in classes
    )
    is_of_objects = with_values > len(classes) / 2 and not has_operations
    is_of_entities = edges.crows_feet > len(relations) / 2 and not has_operations
    is_all_loops = sum(each.source == each.target for each in relations) > len(classes)
    is_of_classes = with_members > 0.3 * len(classes) or telling > 0.3 * len(relations)
    return is_of_classes and not (is_of_objects or is_of_entities or is_all_loops)
