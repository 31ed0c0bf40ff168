import json
from dataclasses import replace
from itertools import combinations

from lxml import etree

from tests.notation.models import travel
from umlatlas.notation.model import Actor, Box, Element, GoalModel, Link
from umlatlas.notation.writing import write


def istarml(model):
    return etree.fromstring(write(model, "istarml").encode())


def pistar(model):
    saved = json.loads(write(model, "pistar"))
    inner = [node for actor in saved["actors"] for node in actor["nodes"]]
    return saved, {node["id"]: node for node in saved["actors"] + inner + saved["orphans"] + saved["dependencies"]}


def test_istarml():
    root = istarml(travel())
    names = {node.get("id"): node.get("name") for node in root.iterfind(".//*[@id]")}
    student = root.find("diagram/actor[@name='Student']")
    assert [child.tag for child in student] == ["graphic", "actorLink", "boundary"]
    assert student.xpath("boundary/ielement[@type='softgoal']/@name") == ["Quick booking"]
    assert student.xpath("boundary/ielement[1]/graphic/@*") == ["basic", "100", "40", "90", "35"]
    assert root.xpath("diagram/actor/actorLink/@type") == ["is_a", "plays"]
    links = [
        (each.getparent().get("name"), each.get("value"), names[each.get("iref")]) for each in root.iter("ielementLink")
    ]
    assert links[:3] == [
        ("Book parts", "or", "Trip booked"),
        ("Book parts", "hurt", "Quick booking"),
        ("Buy flight", "and", "Book parts"),
    ]
    parties = root.find("diagram/ielement[@name='Ticket']/dependency")
    assert [(each.tag, *map(names.get, each.values())) for each in parties] == [
        ("depender", "Student", "Buy flight"),
        ("dependee", "Agency"),
    ]


def test_pistar():
    saved, nodes = pistar(travel())
    assert all(node["x"] > 0 and node["y"] > 0 for node in nodes.values())
    assert [saved["actors"][1][key] for key in ("type", "x", "y")] == ["istar.Actor", 720, 80]
    (ticket,) = saved["dependencies"]
    assert [nodes[ticket[key]]["text"] for key in ("source", "id", "target")] == ["Buy flight", "Ticket", "Agency"]
    links = {(nodes[each["source"]]["text"], each["type"], each.get("label")): each for each in saved["links"]}
    assert len(links) == len(travel().links)
    assert ("Book parts", "istar.ContributionLink", "hurt") in links
    refinement = links["Book parts", "istar.OrRefinementLink", None]
    assert saved["display"][refinement["id"]] == {"vertices": [{"x": 200, "y": 80}]}


def test_a_photograph_is_scaled_down_for_pistar():
    saved, nodes = pistar(GoalModel([], [Element("g", "Goal", "goal", box=Box(2600, 1300, 1300, 400))], []))
    assert (nodes["e1"]["x"], saved["display"]["e1"]) == (260, {"width": 130, "height": 40})


def test_nodes_without_places_are_laid_out_apart():
    model = travel()
    model.actors = [replace(each, box=None, boundary=None) for each in model.actors]
    model.elements = [replace(each, box=None) for each in model.elements]
    nodes = {node["text"]: node for node in pistar(model)[1].values()}
    assert all(abs(a["x"] - b["x"]) > 95 or abs(a["y"] - b["y"]) > 45 for a, b in combinations(nodes.values(), 2))
    assert nodes["Trip booked"]["y"] < nodes["Book parts"]["y"] < nodes["Pay"]["y"]


def test_chained_shared_and_broken_dependencies():
    actors = [Actor(name, name) for name in "ABC"]
    elements = [Element("t", "t", "task", "B"), *(Element(name, f"{name}--\0", "goal") for name in "xyz")]
    model = GoalModel(actors, elements, [Link("dependency", *pair) for pair in ("Ax", "Cx", "xt", "ty", "yC", "Az")])
    saved, nodes = pistar(model)
    assert sorted(
        "".join(nodes[each[key]]["text"][0] for key in ("source", "id", "target")) for each in saved["dependencies"]
    ) == [
        "Axt",
        "Cxt",
        "tyC",
    ]
    assert "dependency from A to z" in saved["diagram"]["customProperties"]["Description"]
    assert len(istarml(model).findall(".//depender")) == 3
    assert "dependency from A to z" in istarml(model).xpath("//comment()")[0].text
