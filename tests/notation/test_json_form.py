import json
import re

import numpy as np
import pytest

from tests.notation.models import awkward, shop, travel
from umlatlas.errors import UsageError
from umlatlas.notation.json_form import as_json, from_json
from umlatlas.notation.model import Box, Class, ClassModel, Member, Relation


@pytest.mark.parametrize("model", [shop(), awkward(), travel(), ClassModel([], [])])
def test_a_model_comes_back(model):
    assert from_json(json.loads(json.dumps(as_json(model)))) == model


def test_the_shape():
    classes, goals = as_json(shop()), as_json(travel())
    assert classes["classes"][0]["operations"] == ["add", "add", "total"]
    assert classes["classes"][1].items() >= {"name": "Item", "kind": "class", "attributes": []}.items()
    assert classes["relations"][4].items() >= {"source": "Customer", "source_multiplicity": None}.items()
    assert goals["actors"][1].items() >= {"id": "a", "name": "Agency", "kind": "actor"}.items()
    assert goals["elements"][-1]["actor"] is None
    assert goals["links"][4] == {
        "kind": "contribution",
        "from": "book",
        "to": "quick",
        "label": "hurt",
        "confidence": 1,
    }


def test_numpy_numbers_become_plain():
    model = ClassModel([Class("A", box=Box(*np.arange(4)), confidence=np.float32(0.1))], [])
    assert json.loads(json.dumps(as_json(model)))["classes"][0]["confidence"] == 0.1


def test_the_bare_shape_is_enough():
    classes = [{"name": "A", "attributes": ["x"], "operations": ["go"]}, {"name": "B", "kind": "Enum"}]
    relation = {"kind": "association", "source": "A", "target": "B", "target_multiplicity": 1}
    assert from_json({"path": "a.png", "classes": classes, "relations": [relation]}) == ClassModel(
        [Class("A", "class", [Member("x")], [Member("go", parameters="")]), Class("B", "enum")],
        [Relation("association", "A", "B", None, "1")],
    )


def test_bare_names_win_and_a_corrected_name_keeps_its_details():
    data = as_json(shop())
    data["classes"][0] |= {"attributes": ["total", "date of sales", "weight"], "operations": ["add"]}
    order = from_json(data).classes[0]
    assert order.attributes == [
        Member("total", type="Money", abstract=True),
        Member("date of sales", "private", "Date"),
        Member("weight"),
    ]
    assert order.operations == shop().classes[0].operations[:1]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ([], 'with either "classes"'),
        ({"classes": ["A"]}, "classes should be a list of objects"),
        ({"classes": [{}]}, "classes[0].name is missing"),
        ({"classes": [], "relation": []}, "Did you mean 'relations'?"),
        ({"classes": [{"name": "A", "atributes": ["x"]}]}, "classes[0] has the key 'atributes'"),
        ({"classes": [{"name": "A", "kind": "struct"}]}, "kind is 'struct'. It should be 'class', 'interface' or"),
        ({"classes": [{"name": "A", "attributes": "x"}]}, "classes[0].attributes should be a list of names"),
        ({"classes": [{"name": "A", "box": {"x": 1}}]}, "classes[0].box.y is missing"),
        ({"classes": [{"name": "A"}, {"name": "A"}]}, "Two classes are called 'A'"),
        (
            {"classes": [{"name": "Order"}], "relations": [{"kind": "dependency", "source": "0rder", "target": "A"}]},
            "relations[0].source is '0rder', which is no class in the model. Did you mean 'Order'?",
        ),
        ({"elements": [{"id": 1, "name": "", "kind": "goal", "actor": 1}]}, "elements[0].actor is '1', which is no"),
        ({"actors": [{"id": 1, "name": ""}], "links": [{"kind": "is_a", "to": 1}]}, "links[0].from is missing"),
    ],
)
def test_a_mistake_is_named(data, message):
    with pytest.raises(UsageError, match=re.escape(message)):
        from_json(data)
