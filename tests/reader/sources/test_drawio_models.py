from urllib.parse import quote
from xml.sax.saxutils import quoteattr

import pytest

from tests.reader.sources.pictures import classes, model_in, relations
from umlatlas.notation.model import Box


def shape(name, label, box, style="html=1", parent="1"):
    geometry = '<mxGeometry x="{}" y="{}" width="{}" height="{}"/>'.format(*box)
    return (
        f'<mxCell id="{name}" value={quoteattr(label)} style="{style}" vertex="1" parent="{parent}">{geometry}</mxCell>'
    )


def edge(source, target, style="", label=""):
    """An end is the id of a cell, or a point."""
    ends = {"source": source, "target": target}
    ids = " ".join(f'{key}="{end}"' for key, end in ends.items() if isinstance(end, str))
    points = [f'<mxPoint x="{end[0]}" y="{end[1]}" as="{key}Point"/>' for key, end in ends.items() if end != str(end)]
    geometry = f"<mxGeometry>{''.join(points)}</mxGeometry>"
    return f'<mxCell id="from {source}" value="{label}" style="{style}" edge="1" parent="1" {ids}>{geometry}</mxCell>'


def read(*cells, size=(400, 90), pages=1):
    root = f'<root><mxCell id="0"/><mxCell id="1" parent="0"/>{"".join(cells)}</root>'
    source = f'<mxfile pages="{pages}"><diagram><mxGraphModel>{root}</mxGraphModel></diagram>'
    return model_in("mxfile", quote(source), size)


ORDER = (
    shape("order", "Order", (100, 100, 100, 90), "swimlane;childLayout=stackLayout")
    + shape("row", "- id: int\n- date", (0, 26, 100, 30), "text", "order")
    + shape("rule", "", (0, 56, 100, 8), "line", "order")
    + shape("last", "pay", (0, 64, 100, 26), "text", "order")
)
ITEM = shape("item", "<p>&lt;&lt;Interface&gt;&gt;<br><b>Item</b></p><hr/><p>+ cost(): int</p>", (400, 100, 100, 90))


def test_the_ways_to_draw_a_class():
    stacked = shape("s1", "Cart", (100, 300, 100, 20)) + shape("s2", "+ size", (100, 320, 100, 20))
    written_over = shape("w1", "Till", (400, 300, 100, 90), "swimlane") + shape(
        "w2", "open()", (405, 330, 60, 20), "text"
    )
    scenery = shape("p", "shop", (50, 50, 500, 400)) + shape("n", "Later", (600, 0, 50, 50), "shape=note")
    model = read(ORDER, ITEM, stacked, written_over, scenery, edge("n", "item", "dashed=1"), size=(600, 450))
    assert classes(model) == [
        "class Order id date pay()",
        "interface Item cost()",
        "class Cart size",
        "class Till open()",
    ]
    assert not model.relations


@pytest.mark.parametrize(
    ("line", "relation"),
    [
        (edge("order", "item", label="has"), "Order association to Item : has"),
        (edge("row", "item", "endArrow=block;endFill=0;dashed=1"), "Order realization Item"),
        (edge("order", "item", "endArrow=none;startArrow=block;startFill=0"), "Item generalization Order"),
        (edge((203, 150), (395, 150), "endArrow=diamondThin"), "Item composition Order"),
        (edge("order", "item", "startArrow=diamond;startFill=0;endArrow=open"), "Order aggregation to Item"),
        (edge("order", "item", "dashed=1;endArrow=open"), "Order dependency Item"),
        (edge("order", "item", "startArrow=ERone;endArrow=ERoneToMany"), "Order 1 association 1..* Item"),
    ],
)
def test_a_line(line, relation):
    assert relations(read(ORDER, ITEM, line)) == [relation]


def test_labels_on_a_line_and_beside_it():
    attached = shape("m", "+lines 0..n", (0.9, 0, 0, 0), "edgeLabel", "from order")
    loose = shape("t1", "1", (205, 120, 20, 20), "text") + shape("t2", "holds", (280, 120, 40, 20), "text")
    model = read(ORDER, ITEM, edge("order", "item", "endArrow=none"), attached, loose)
    assert relations(model) == ["Order 1 association 0..* lines Item : holds"]


def test_a_branch_shares_the_head_of_its_trunk():
    trunk, branch = edge("order", "item", "endArrow=block;endFill=0"), edge("cart", (300, 146), "endArrow=none")
    model = read(ORDER, ITEM, shape("cart", "Cart", (250, 300, 100, 40)), trunk, branch, size=(400, 240))
    assert relations(model) == ["Order generalization Item", "Cart generalization Item"]


def test_a_model_is_given_only_if_the_picture_fits():
    model = read(ORDER, ITEM, edge("order", "item"), size=(840, 220), pages=2)
    assert (model.classes[1].box, model.relations[0].points) == (Box(620, 20, 200, 180), [(220, 110), (620, 110)])
    assert read(ORDER, ITEM, size=(840, 900)) is None


@pytest.mark.parametrize(
    ("cells", "size"),
    [
        ([], (8, 8)),
        ([ORDER, ITEM, edge("order", (300, 400))], (400, 300)),
        ([ORDER, shape("u", "Pay", (400, 0, 90, 40), "ellipse")], (390, 190)),
        ([shape("a", "Start", (0, 0, 90, 40)), shape("b", "Stop", (0, 90, 90, 40)), edge("a", "b")], (90, 130)),
        ([shape("a", "ann : User<hr>age = 7", (0, 0, 90, 40))], (90, 40)),
        ([ORDER, *(shape(number, "A", (100, 100, 9, 9)) for number in range(2, 1600))], (100, 90)),
        ([ORDER, *(shape(number, "A", (0, 100, 9, 9), "text") for number in range(2, 1600))], (200, 90)),
    ],
)
def test_what_is_left_to_the_pixels(cells, size):
    assert read(*cells, size=size) is None
