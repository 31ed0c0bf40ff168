"""A goal model as iStarML 1.0."""

from typing import TypeAlias

from lxml import etree

from umlatlas.notation.istar.layout import places, with_plain_ids
from umlatlas.notation.istar.links import ACTOR_LINKS, CONTRIBUTIONS, sorted_links, stray_note
from umlatlas.notation.model import Box, GoalModel, Link
from umlatlas.notation.names import one_line
from umlatlas.notation.xml_text import xml_document

_Node: TypeAlias = etree._Element


def as_istarml(model: GoalModel) -> str:
    model = with_plain_ids(model)
    links, boxes = sorted_links(model), places(model)
    root = etree.Element("istarml", version="1.0")
    diagram = etree.SubElement(root, "diagram", name="model")
    nodes: dict[str, _Node] = {}
    boundaries: dict[str | None, _Node] = {None: diagram}

    # A dependency is allowed only directly under the diagram.
    dependums = {each.dependum.id for each in links.dependencies}
    owners = {each.id: None if each.id in dependums else each.actor for each in model.elements}
    owning = set(owners.values())
    for actor in model.actors:
        kind = None if actor.kind == "actor" else actor.kind
        nodes[actor.id] = _node(diagram, "actor", actor.id, actor.name, kind, boxes[actor.id])
        if actor.boundary or actor.id in owning:
            boundaries[actor.id] = etree.SubElement(nodes[actor.id], "boundary")
        if actor.boundary:
            _graphic(boundaries[actor.id], actor.boundary).set("shape", "ellipse")
    for each in model.elements:
        kind_name = "softgoal" if each.kind == "quality" else each.kind
        nodes[each.id] = _node(boundaries[owners[each.id]], "ielement", each.id, each.name, kind_name, boxes[each.id])

    owners |= {actor.id: actor.id for actor in model.actors}
    strays = links.strays
    for dependency in links.dependencies:
        dependers = [link for link in dependency.from_dependers if owners[link.source]]
        dependees = [link for link in dependency.to_dependees if dependers and owners[link.target]]
        strays += [link for link in dependency.from_dependers if not owners[link.source]]
        strays += [link for link in dependency.to_dependees if not (dependers and owners[link.target])]
        if dependers:
            _dependency(nodes[dependency.dependum.id], dependers, dependees, owners)
    for link in links.others:
        _link(link, nodes[link.source], nodes[link.target])
    if strays:
        diagram.append(etree.Comment(f" {stray_note(strays, model).replace('-', '‐')} "))
    return xml_document(root)


def _node(parent: _Node, tag: str, node_id: str, name: str, kind: str | None, box: Box) -> _Node:
    node = etree.SubElement(parent, tag, {"id": node_id, "name": one_line(name)} | ({"type": kind} if kind else {}))
    _graphic(node, box)
    return node


def _dependency(dependum: _Node, dependers: list[Link], dependees: list[Link], owners: dict[str, str | None]) -> None:
    dependency = etree.SubElement(dependum, "dependency")
    for tag, links in (("depender", dependers), ("dependee", dependees)):
        for link in links:
            end = link.source if tag == "depender" else link.target
            inner = {} if owners[end] == end else {"iref": end}
            _polyline(etree.SubElement(dependency, tag, aref=owners[end], **inner), link)


def _link(link: Link, source: _Node, target: _Node) -> None:
    if link.kind in ACTOR_LINKS:
        is_playing = (source.get("type"), target.get("type")) == ("agent", "role")
        kind = "is_a" if link.kind == "is_a" else "plays" if is_playing else "is_part_of"
        node = etree.Element("actorLink", type=kind, aref=link.target)
        source.insert(1, node)  # between the graphic and the boundary
    elif link.kind in ("and", "or"):
        node = etree.SubElement(source, "ielementLink", type="decomposition", value=link.kind, iref=link.target)
    elif link.kind == "contribution":
        label = (link.label or "").lower()
        value = label if label in (*CONTRIBUTIONS, "some+", "some-", "+", "++", "-", "--") else "unknown"
        node = etree.SubElement(source, "ielementLink", type="contribution", value=value, iref=link.target)
    else:
        node = etree.SubElement(source, "ielementLink", type=link.kind, iref=link.target)
    _polyline(node, link)


def _graphic(node: _Node, box: Box) -> _Node:
    sizes = {"xpos": box.x, "ypos": box.y, "width": box.width, "height": box.height}
    return etree.SubElement(node, "graphic", {"content": "basic"} | {key: _unsigned(sizes[key]) for key in sizes})


def _polyline(node: _Node, link: Link) -> None:
    if link.points:
        graphic = etree.SubElement(node, "graphic", content="basic", shape="polyline")
        for x, y in link.points:
            etree.SubElement(graphic, "point", xpos=_unsigned(x), ypos=_unsigned(y))


def _unsigned(pixels: float) -> str:
    return str(max(0, round(pixels)))
