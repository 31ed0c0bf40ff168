"""Models that use every field."""

from itertools import pairwise

from umlatlas.notation.model import Actor, Box, Class, ClassModel, Element, GoalModel, Link, Member, Relation

AWKWARD_NAMES = [
    "!include other.puml",
    "@enduml",
    "%date() $x",
    "say \"hi\" \\n it's /' so",
    "<b>bold</b> <img:logo.png> <&star>",
    "[[page link]] **a** //b// __init__ --c-- ~~d~~",
    "} { | &#65; <<x>> ]]>",
    "a.b::c",
    "List<Color>",
    "== 2 ==",
    "订单 é",
    "Title",
    "note",
    "class",
    "print",
    "name",
    "eClass",
    "C1",
]


def shop():
    order = Class("Order", box=Box(10, 20, 100, 80), stereotypes=["entity"], confidence=0.9)
    order.attributes = [
        Member("date of sale", "private", "Date"),
        Member("tags", "protected", "List<Tag>", default="[]", multiplicity="0..*", static=True),
        Member("buyer", "package", "Customer"),
        Member("status", type="Status"),
        Member("note"),
    ]
    order.operations = [
        Member("add", "public", "void", "item : Item, count : int"),
        Member("add", "public", "Item", "int code"),
        Member("total", type="Money", parameters="", abstract=True),
    ]
    classes = [
        order,
        Class("Item"),
        Class("Customer"),
        Class("Party", abstract=True),
        Class("Basket"),
        Class("Payable", "interface", operations=[Member("pay", parameters="")]),
        Class("Status", "enum", [Member("OPEN"), Member("PAID", default="2")], [Member("next", parameters="")]),
    ]
    relations = [
        Relation("composition", "Order", "Item", "1", "1..*", target_role="lines", points=[(60, 100), (60, 150)]),
        Relation("association", "Customer", "Order", "1", "*", "buyer", label="places", directed=True),
        Relation("association", "Customer", "Customer", "0..1", "2..5"),
        Relation("aggregation", "Basket", "Item", None, "0..*"),
        Relation("generalization", "Customer", "Party"),
        Relation("realization", "Order", "Payable"),
        Relation("dependency", "Basket", "Order", label="«create»"),
        Relation("association", "Order", "Status", None, "1", directed=True),
    ]
    return ClassModel(classes, relations)


def awkward():
    """Each name is used for everything that can have one."""
    classes = [
        Class(name, "enum" if number % 4 == 3 else "class", [Member(name, type=name)], stereotypes=[name])
        for number, name in enumerate(AWKWARD_NAMES)
    ]
    for each in classes:
        each.operations.append(Member(each.name, parameters=each.name))
    pairs = pairwise(AWKWARD_NAMES)
    return ClassModel(classes, [Relation("association", a, b, a, source_role=b, label=a) for a, b in pairs])


def travel():
    actors = [
        Actor("s", "Student", "role", Box(0, 0, 80, 80), Box(20, 20, 400, 300)),
        Actor("a", "Agency", box=Box(700, 60, 80, 80)),
        Actor("m", "Mike", "agent", Box(0, 400, 80, 80)),
        Actor("p", "Person", "role", Box(200, 400, 80, 80)),
    ]
    inner = [
        ("trip", "Trip booked", "goal"),
        ("book", "Book parts", "task"),
        ("fly", "Buy flight", "task"),
        ("pay", "Pay", "task"),
        ("card", "Credit card", "resource"),
        ("quick", "Quick booking", "quality"),
    ]
    elements = [Element(*each, "s", Box(100, 40 + 45 * row, 90, 35)) for row, each in enumerate(inner)]
    elements.append(Element("ticket", "Ticket", "resource", box=Box(500, 100, 90, 35)))
    links = [
        Link("or", "book", "trip", points=[(145, 85), (200, 80), (145, 75)]),
        Link("and", "fly", "book"),
        Link("and", "pay", "book"),
        Link("needed_by", "card", "pay"),
        Link("contribution", "book", "quick", "hurt"),
        Link("qualification", "quick", "trip"),
        Link("dependency", "fly", "ticket"),
        Link("dependency", "ticket", "a"),
        Link("participates_in", "m", "s"),
        Link("is_a", "s", "p"),
    ]
    return GoalModel(actors, elements, links)


def meaning(model):
    """All of a class model but positions, confidences and the order of relations."""
    classes = [vars(each) | {"box": None, "confidence": 1} for each in model.classes]
    relations = [vars(each) | {"points": [], "confidence": 1} for each in model.relations]
    return classes, sorted(relations, key=repr)
