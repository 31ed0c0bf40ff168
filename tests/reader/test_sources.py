from urllib.parse import quote
from xml.sax.saxutils import quoteattr

import pytest
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from tests.support import CLASSES, encoded
from umlatlas.reader.text import Text, read_text


def carrying(keyword, source):
    (info := PngInfo()).add_itxt(keyword, source)
    return read_text(encoded(Image.new("L", (64, 64), "white"), pnginfo=info))


def plantuml(source):
    return carrying("plantuml", f"@startuml\n{source}\n@enduml\n\nPlantUML version 1.2024.7")


def drawio(cells, pages=1):
    root = f'<root><mxCell id="0"/><mxCell id="1" parent="0"/>{cells}</root>'
    return carrying("mxfile", quote(f'<mxfile pages="{pages}"><diagram><mxGraphModel>{root}</mxGraphModel></diagram>'))


def cell(name, value, y=0, rest='parent="1" style="html=1;fillColor=red"'):
    return f'<mxCell id="{name}" value={quoteattr(value)} {rest}><mxGeometry y="{y}"/></mxCell>'


def test_an_example():
    text = read_text(CLASSES)
    assert text.method == "source"
    assert text.text.startswith("Orders\nCustomer\n-name : String\n")


@pytest.mark.parametrize(
    ("source", "labels"),
    [
        (
            "' draft\n/' old\nclass Gone '/\nskinparam class {\nFontName Arial\n}\nhide circle\nclass Заказ #red",
            "Заказ",
        ),
        ("<style>\nnote { FontSize 9 }\n</style>\nleft to right direction\nCart <|-up- Basket", "Cart|Basket"),
        ("abstract class Cart <<entity>> extends Base {\n{static} +of()\n--\n}", "Cart|Base|«entity»|+of()"),
        ('Cart "1" *-- "many" Item : holds >', "Cart|Item|1|many|holds"),
        (
            'actor "Shop\\nclerk" as C\nC -[#red]> Till ++ : <b>scan</b> **it**\nactivate Till',
            "Shop|clerk|Till|scan it",
        ),
        ("alt paid\nA -> B\nelse late\nend\nnote over A, B\nclass is full\nend note", "paid|A|B|late|class is full"),
        ("start\n|Desk|\n:Take\nbook;\nif (late?) then (yes)\nendif\nstop", "Desk|Take|book|late?|yes"),
        (":Reader: --> (Borrow book)\n(Renew) as R\nR ..> (Borrow book)", "Reader|Borrow book|Renew"),
        ("[*] --> Open\nOpen : entry / log\nOpen --> [*] : close", "Open|entry / log|close"),
        ("!include a.puml\nThing(x)\n@enduml\n@startuml\nnode Server", "Server"),
    ],
)
def test_plantuml_shows_its_labels_only(source, labels):
    assert plantuml(source) == Text(labels.replace("|", "\n"), "source")


@pytest.mark.parametrize("source", ["!include a.puml\nclass A", "A -> B\nnewpage\nB -> C", "A -> B : ?????"])
def test_a_source_that_may_differ_from_the_picture_is_passed_over(source):
    assert plantuml(source).method == "ocr"


def test_unclosed_links_are_only_text():
    assert plantuml("A -> B : " + "[" * 900).text == "A\nB"


def test_drawio_shows_its_labels_only():
    cells = [
        cell("low", "<b>Order</b>Item<br>a &amp; b", y=200),
        cell("high", "Cart", y=10),
        cell("member", "List<Item>", y=900, rest='parent="high"'),
        '<mxCell id="layer" parent="0" visible="0"/>' + cell("draft", "Draft", rest='parent="layer"'),
        '<object id="o" label="%who%" who="Clerk" placeholders="1"><mxCell parent="1" edge="1"/></object>',
    ]
    assert drawio("".join(cells)) == Text("Cart\nList<Item>\nOrderItem\na & b\nClerk", "source")


def test_drawio_with_several_pages_or_damage_is_passed_over():
    assert drawio(cell("a", "Cart"), pages=2).method == "ocr"
    assert carrying("mxfile", "not XML").method == carrying("mxfile", "").method == "ocr"
