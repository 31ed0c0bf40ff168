import pytest

from tests.notation.models import meaning, shop
from tests.reader.sources.pictures import classes, model_in, relations
from tests.support import CHART, CLASSES, SEQUENCE, USE_CASES
from umlatlas.notation.writing import write
from umlatlas.reader.sources import model_from_source


def read(source):
    return model_in("plantuml", f"@startuml\n{source}\n@enduml\n\nPlantUML version 1.2024.7")


def test_the_examples():
    assert "Customer" in [each.name for each in model_from_source(CLASSES, "png").classes]
    assert [model_from_source(data, "png") for data in (SEQUENCE, USE_CASES, CHART)] == [None] * 3


def test_a_source_in_an_svg():
    svg = b'<svg xmlns="http://www.w3.org/2000/svg"><!--\n@startuml\nA <|- - B\n@enduml--></svg>'
    assert relations(model_from_source(svg, "svg")) == ["B generalization A"]


def test_what_is_written_comes_back():
    model = shop()
    model.classes[0].attributes[1].default = None
    assert meaning(model_in("plantuml", write(model, "plantuml"))) == meaning(model)


@pytest.mark.parametrize(
    ("link", "relation"),
    [
        ("A <|-- B", "B generalization A"),
        ("A -up-|> B", "A generalization B"),
        ("A ^-[dashed]- B", "B realization A"),
        ("A....|>B", "A realization B"),
        ('A "1" *-[#red,plain]right-> "-parts\\n0..n" B : has >', "A 1 composition to 0..* parts B : has"),
        ('A "many"--o"1" B', "B 1 aggregation * A"),
        ('A <.l. B : "<b>uses</b>"', "B dependency A : uses"),
        ("A <--> B #line:red;line.bold : both", "A association B : both"),
        ("A::id <- B::owner", "B association to A"),
        ("A ||--o{ B", "A 1 association 0..* B"),
        ("A ()- B", "B realization A"),
        ("(A, B) .. Job", "A association B : Job"),
        ("A -[hidden]-> B", None),
        ('note "text" as N\nN .. A', None),
    ],
)
def test_a_link(link, relation):
    assert relations(read(f"class A\nclass B\n{link}")) == ([relation] if relation else [])


def test_declarations():
    model = read("""
        skinparam class {
          FontName Arial
        }
        title Shop
        package "My shop" #DDD {
          abstract class "Sales\\norder" as O<T extends Map<K, V>> <<(E,red) entity>> #red extends Base implements P, Q
          {
            {static} -int count
            .. made by hand ..
            +__init__(self,
               lines)
          }
          enum Size { S, M }
        }
        O : +total() : Money
        note left of O
          class Ghost
        end note
        namespace a {
          class Twin
          Twin --> O
        }
        interface b.Twin
    """)
    assert classes(model)[:4] == [
        "class Sales order count __init__() total()",
        "enum Size S M",
        "class a.Twin",
        "interface b.Twin",
    ]
    assert (model.classes[0].abstract, model.classes[0].stereotypes) == (True, ["entity"])
    assert relations(model) == [
        "Sales order generalization Base",
        "Sales order realization P",
        "Sales order realization Q",
        "a.Twin association to Sales order",
    ]


@pytest.mark.parametrize(
    ("command", "shown"),
    [
        ("hide empty members\nhide circle", ["class A x y go()", "class B z"]),
        ("hide members\nshow A methods", ["class A go()", "class B"]),
        ("hide private members", ["class A y go()", "class B z"]),
        ("hide <<old>> fields", ["class A x y go()", "class B"]),
        ("hide B", ["class A x y go()"]),
    ],
)
def test_what_is_hidden_is_left_out(command, shown):
    model = read(f"class A {{\n-x\ny\ngo()\n}}\nclass B <<old>>\nB : z\nA -- B\n{command}")
    assert (classes(model), len(model.relations)) == (shown, len(shown) - 1)


@pytest.mark.parametrize(
    "source",
    [
        "!include a.puml\nclass A",
        "class A\nremove A",
        "class A {\n????\n}",
        "A -> B : hi",
        "object a\na -- b",
        "[*] --> A",
        "",
    ],
)
def test_what_is_not_surely_a_class_diagram(source):
    assert read(source) is None
