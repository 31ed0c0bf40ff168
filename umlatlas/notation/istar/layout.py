"""Ids and places for a goal model's nodes, as the tools need them."""

from collections import defaultdict
from dataclasses import replace

from umlatlas.notation.model import Box, Element, GoalModel, Link

_CELL_WIDTH, _CELL_HEIGHT, _ACTOR_SIZE, _ELEMENT_SIZE, _LONGEST_ROW = 130, 100, 80, (95, 45), 8


def with_plain_ids(model: GoalModel) -> GoalModel:
    """An id that a person typed may be anything, and tools put ids into selectors."""
    ids = {actor.id: f"a{number}" for number, actor in enumerate(model.actors, 1)}
    ids |= {element.id: f"e{number}" for number, element in enumerate(model.elements, 1)}
    return GoalModel(
        [replace(actor, id=ids[actor.id]) for actor in model.actors],
        [
            replace(each, id=ids[each.id], actor=None if each.actor is None else ids[each.actor])
            for each in model.elements
        ],
        [replace(link, source=ids[link.source], target=ids[link.target]) for link in model.links],
    )


def places(model: GoalModel) -> dict[str, Box]:
    """Each node's own box. Those that have none go in rows below the others, actor by actor, parents on top."""
    boxes = {actor.id: actor.box for actor in model.actors if actor.box}
    boxes |= {element.id: element.box for element in model.elements if element.box}
    top = max((box.y + box.height for box in boxes.values()), default=0) + _CELL_HEIGHT / 2
    depths = _refinement_depths(model.links)
    unplaced = defaultdict[str | None, list[Element]](list)
    for element in model.elements:
        if not element.box:
            unplaced[element.actor].append(element)
    for owner in [*(actor.id for actor in model.actors), None]:
        if owner is not None and owner not in boxes:
            boxes[owner] = Box(_CELL_WIDTH / 4, top, _ACTOR_SIZE, _ACTOR_SIZE)
            top += _CELL_HEIGHT
        for row in _rows(unplaced[owner], depths):
            boxes |= {each.id: Box(_CELL_WIDTH * column, top, *_ELEMENT_SIZE) for column, each in enumerate(row, 1)}
            top += _CELL_HEIGHT
    return boxes


def _refinement_depths(links: list[Link]) -> dict[str, int]:
    """How far each child lies below a node that refines nothing."""
    children = defaultdict[str, list[str]](list)
    for link in links:
        if link.kind in ("and", "or"):
            children[link.target].append(link.source)
    all_children = {child for each in children.values() for child in each}
    waiting = [parent for parent in children if parent not in all_children]
    depths = dict.fromkeys(waiting, 0)
    for parent in waiting:
        for child in children[parent]:
            if child not in depths:
                depths[child] = depths[parent] + 1
                waiting.append(child)
    return depths


def _rows(elements: list[Element], depths: dict[str, int]) -> list[list[Element]]:
    levels = defaultdict[int, list[Element]](list)
    for element in elements:
        levels[depths.get(element.id, 0)].append(element)
    in_order = (levels[depth] for depth in sorted(levels))
    return [level[start : start + _LONGEST_ROW] for level in in_order for start in range(0, len(level), _LONGEST_ROW)]
