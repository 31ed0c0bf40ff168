import os
import shutil
import subprocess

import pytest
from lxml import etree

from tests.notation.models import AWKWARD_NAMES, awkward, shop
from umlatlas.notation.writing import write


def test_it_reads_as_a_person_would_write_it():
    lines = write(shop(), "plantuml").splitlines()
    assert {
        "abstract class Party",
        "  +add(item : Item, count : int) : void",
        'Order "1" *-- "lines\\n1..*" Item',
        'Customer "buyer\\n1" --> "*" Order : places',
        "Party <|-- Customer",
        "Payable <|.. Order",
        "Basket ..> Order : <<create>>",
    } <= set(lines)


@pytest.mark.skipif(not (shutil.which("plantuml") and shutil.which("dot")), reason="needs PlantUML and Graphviz")
def test_plantuml_draws_every_name_as_it_is(tmp_path):
    for model in (shop, awkward):
        (tmp_path / f"{model.__name__}.puml").write_text(write(model(), "plantuml"), encoding="utf-8")
    quick_start = os.environ | {"JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
    subprocess.run(
        ["plantuml", "-tsvg", "-nometadata", "-charset", "UTF-8", *tmp_path.iterdir()],
        env=quick_start,
        check=True,
        timeout=120,
    )
    # Old versions copy names into comments without escaping them.
    plain, odd = (etree.parse(tmp_path / name, etree.XMLParser(recover=True)) for name in ("shop.svg", "awkward.svg"))
    assert {"Order", "«create»", "tags : List<Tag> [0..*] = []"} <= {each.text for each in plain.iter("{*}text")}
    drawn = [each.text for each in odd.iter("{*}text")]
    for name in (name.replace("\\", "∖") for name in AWKWARD_NAMES):
        assert {name, f"«{name}»", f"{name} : {name}", f"{name}({name})"} <= set(drawn)
    # Each is also a multiplicity, a role and a label.
    assert [drawn.count(name.replace("\\", "∖")) for name in AWKWARD_NAMES[1:-1]] == [4] * (len(AWKWARD_NAMES) - 2)
    assert not list(odd.iter("{*}a", "{*}image"))
