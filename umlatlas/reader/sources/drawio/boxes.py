"""Which shapes are classes."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from umlatlas.notation.members import parse_heading, parse_member
from umlatlas.notation.model import Box, Class, Point
from umlatlas.notation.names import DistinctNames
from umlatlas.reader.composing import add_rows, is_rule
from umlatlas.reader.sources.drawio.cells import Cell, around, corners, distance, need_few

_TEXTS = ("text", "edgeLabel", "partialRectangle")
_RECTANGLES = ("rect", "rectangle", "label", "swimlane", "mxgraph.basic.rect")
_SCENERY = ("group", "line", "folder", "umlFrame", "note", "note2", "callout", "curlyBracket", "waypoint")
_TOUCHING, _REACH, _LONGEST_NAME = 3, 15, 60


@dataclass(eq=False)
class ClassBox:
    box: Box
    parts: list[Cell]
    found: Class = field(default_factory=lambda: Class(""))


class Boxes:
    def __init__(self, cells: list[Cell]) -> None:
        self._boxes: list[ClassBox] = []
        self._owners: dict[Cell, ClassBox] = {}
        shapes = [cell for cell in cells if cell.is_shape]
        need_few(framed := [cell for cell in shapes if _is_framed(cell)])
        for cell in sorted(framed, key=lambda cell: (cell.box.y, -cell.box.height)):
            if cell not in self._owners and not _is_container(cell, framed):
                self._add(cell)
        need_few(unowned := [cell for cell in shapes if cell not in self._owners])
        for cell in unowned:
            is_row = cell not in self._owners and (_is_text(cell) or cell.shape == "line")
            if is_row and (owner := self.at(cell.text_middle, reach=0)):
                self._claim(cell, owner)
        names = DistinctNames()
        self._boxes.sort(key=lambda each: (each.box.y, each.box.x))
        for each in self._boxes:
            each.found = _class(each)
            each.found.name = each.found.name and names.take(each.found.name)
        rest = [cell for cell in shapes if cell not in self._owners]
        self.texts = [cell for cell in rest if _is_text(cell) and cell.rows]
        self.foreign = [cell for cell in rest if _is_foreign(cell)]

    def holding(self, cell: Cell) -> ClassBox | None:
        """A group that is nothing but one class stands for it."""
        if cell.shape == "group" and len(inside := {self._owners.get(child) for child in cell.children}) == 1:
            return inside.pop()
        return self._owners.get(cell)

    def at(self, point: Point, reach: float = _REACH) -> ClassBox | None:
        nearest = min(self._boxes, key=lambda each: distance(each.box, point), default=None)
        return nearest if nearest and distance(nearest.box, point) <= reach else None

    def classes(self, joined: Collection[ClassBox]) -> list[Class]:
        """Among boxes with compartments, a plain one that no line reaches is a title or a legend."""
        has_compartments = [each for each in self._boxes if each.found.attributes or each.found.operations]
        wanted = {*joined, *(has_compartments or self._boxes)}
        return [each.found for each in self._boxes if each.found.name and (each in wanted or _is_lane(each.parts[0]))]

    def _add(self, cell: Cell) -> None:
        """People also build a class from rectangles, one under or inside another."""
        above = next((each for each in self._boxes if not _is_lane(cell) and _continues(each.box, cell.box)), None)
        if above:
            above.box = around([*corners(above.box), *corners(cell.box)])
        else:
            self._boxes.append(ClassBox(cell.box, []))
        self._claim(cell, above or self._boxes[-1])

    def _claim(self, cell: Cell, owner: ClassBox) -> None:
        waiting = [cell]
        for each in waiting:
            self._owners[each] = owner
            owner.parts.append(each)
            waiting += [child for child in each.children if child.is_shape and child not in self._owners]


def _is_lane(cell: Cell) -> bool:
    return cell.shape == "swimlane"


def _is_foreign(cell: Cell) -> bool:
    """Whether it is a shape that no class diagram has."""
    return cell.is_shape and cell.shape not in (*_TEXTS, *_RECTANGLES, *_SCENERY)


def _is_text(cell: Cell) -> bool:
    return cell.shape in _TEXTS or (cell.shape == "rect" and not _is_framed(cell))


def _is_framed(cell: Cell) -> bool:
    if cell.shape in _TEXTS:
        return cell.style.get("strokeColor", "none") not in ("none", "inherit") and len(cell.rows) > 1
    is_unseen = cell.style.get("strokeColor") == "none" and cell.style.get("fillColor") == "none"
    return cell.shape in _RECTANGLES and not is_unseen


def _is_container(cell: Cell, framed: list[Cell]) -> bool:
    if cell.style.get("horizontal") == "0" or sum(map(_is_foreign, cell.children)) > 1:
        return True
    return any(
        other.box.width < cell.box.width - 4 * _TOUCHING
        and other.rows
        and (cell.style.get("childLayout") != "stackLayout" or _is_lane(other))
        and not any(distance(cell.box, corner) for corner in corners(other.box))
        for other in framed
    )


def _continues(upper: Box, lower: Box) -> bool:
    is_aligned = abs(upper.x - lower.x) <= _TOUCHING and abs(upper.width - lower.width) <= 2 * _TOUCHING
    return is_aligned and lower.y <= upper.y + upper.height + 1


def _rows(parts: list[Cell]) -> Iterator[str]:
    for cell in sorted(parts, key=lambda cell: cell.box.y):
        if cell.shape == "line" or (cell is not parts[0] and _is_framed(cell)):
            yield "--"
        yield from cell.rows
        if _is_lane(cell):
            yield "--"


def _class(each: ClassBox) -> Class:
    compartments = [list(rows) for is_a_rule, rows in groupby(_rows(each.parts), is_rule) if not is_a_rule] or [[]]
    heading = compartments[0]
    first_member = next((place for place, row in enumerate(heading) if place and _is_member(row)), len(heading))
    found = parse_heading(heading[:first_member], has_icons=False)
    add_rows(found, heading[first_member:])
    if not found.name and len(compartments) > 1 and not _is_member(compartments[1][0]):
        # The stereotype has the title bar to itself.
        found = parse_heading([*heading, compartments[1].pop(0)], has_icons=False)
    if not found.name and found.stereotypes:
        found.name = found.stereotypes.pop()
    for place, rows in enumerate(compartments[1:]):
        add_rows(found, rows, are_operations=place == 1 and len(compartments) == 3)
    is_italic = each.parts[0].style.get("fontStyle") in ("2", "3")
    found.abstract |= is_italic and found.kind == "class"
    found.box = each.box
    if len(found.name) > _LONGEST_NAME:
        found.name = ""  # a note
    return found


def _is_member(row: str) -> bool:
    member = None if row.startswith("(") else parse_member(row)
    return member is not None and bool(member.visibility or member.parameters == "" or (member.type and ":" in row))
