import pytest

from umlatlas.errors import UsageError
from umlatlas.labels import LABELS, meant_label


@pytest.mark.parametrize(
    ("typed", "label"),
    [
        ("Class diagram", "class"),
        ("UML sequence diagrams", "sequence"),
        ("UseCaseDiagram", "use_case"),
        ("State chart", "state_machine"),
        ("other diagram", "other_diagram"),
    ],
)
def test_a_type_is_understood_as_people_name_it(typed, label):
    assert meant_label(typed, LABELS) == label


def test_a_models_own_label_comes_first():
    assert meant_label("class diagram", (*LABELS, "class_diagram")) == "class_diagram"


@pytest.mark.parametrize("typed", ["diagram", "uml", "clas", ""])
def test_nothing_else_is_guessed(typed):
    with pytest.raises(UsageError, match="no type called"):
        meant_label(typed, LABELS)
