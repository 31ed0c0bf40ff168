import pytest

from tests.notation.models import awkward, shop, travel
from umlatlas.errors import UsageError
from umlatlas.notation.model import Class, ClassModel, GoalModel, Link, Relation
from umlatlas.notation.prose import describe, describe_unread
from umlatlas.notation.writing import formats_for, write


def sections(description):
    return {each.heading: each.items for each in description.sections}


def test_a_class_diagram():
    description = describe(shop())
    assert description.summary == "Class diagram of Order, Customer, Item and four other classes. Machine-read."
    assert list(sections(description))[:4] == ["About this description", "Overview", "Class Order", "Interface Payable"]
    assert {
        "An Order is made of one or more Items, in the role lines.",
        "Order implements Payable.",
        "Private attribute date of sale, of type Date.",
        "Abstract operation total, returning Money.",
    } <= set(sections(description)["Class Order"])
    assert "An Item is part of exactly one Order." in sections(description)["Class Item"]
    assert "\n\nClass Customer:\n- Customer is a class.\n- A Customer is a kind of Party.\n" in str(description)


@pytest.mark.parametrize(
    ("whole", "multiplicity", "part", "sentence"),
    [
        ("User", "*", "Address", "A User has any number of Addresses."),
        ("XMLFile", "0..1", "Entry", "An XMLFile has at most one Entry."),
        ("Hour", "2..12", "Category", "An Hour has two to 12 Categories."),
        ("Team", "3", "Person", "A Team has exactly three People."),
        ("App", "2..*", "Settings", "An App has two or more Settings."),
        ("Car", None, "Wheel", "A Car has Wheel."),
        ("Shop", "*", "订单", "A Shop has any number of 订单."),
    ],
)
def test_english(whole, multiplicity, part, sentence):
    model = ClassModel([Class(whole), Class(part)], [Relation("aggregation", whole, part, None, multiplicity)])
    assert sentence in write(model, "text")


def test_doubts_are_said_until_a_person_corrects_the_model():
    model = shop()
    model.relations[0].confidence = model.classes[0].attributes[1].confidence = 0.5
    description = describe(model)
    assert description.summary.endswith("unsure in two places.")
    assert description.sections[-1].items == ["The composition between Order and Item.", "The attribute tags of Order."]
    assert "An Item is part of exactly one Order (unsure)." in str(description)
    corrected = write(model, "text", origin="person")
    assert "corrected by a person" in corrected and "unsure" not in corrected
    assert "from the source inside the file" in write(shop(), "text", origin="source")


def test_a_goal_model():
    model = travel()
    model.links[4].confidence = 0.2
    said = sections(describe(model))
    assert said["Role Student"][2:6] == [
        "Student has the goal “Trip booked”.",
        "The goal “Trip booked” can be achieved by the task “Book parts”.",
        "The task “Book parts” needs all of these: the task “Buy flight” and the task “Pay”.",
        "The task “Book parts” hurts the quality “Quick booking” (unsure).",
    ]
    assert said["Dependencies"] == ["Student, for the task “Buy flight”, depends on Agency for the resource “Ticket”."]


def test_misread_links_are_still_said():
    model = travel()
    model.links += [Link("and", "trip", "pay"), Link("needed_by", "card", "a")]
    text = write(model, "text")
    assert "The task “Pay” needs the goal “Trip booked”." in text
    assert "A needed-by line runs from the resource “Credit card” to Agency." in text


def test_another_type_of_diagram():
    description = describe_unread("state_machine", "Open\n\nClosed")
    assert description.summary.startswith("UML state machine diagram whose text begins “Open” and “Closed”.")
    assert sections(description)["Text, in reading order"] == ["Open", "Closed"]
    assert "structure was not read" in str(description)
    assert "No text was found" in str(describe_unread("photo", ""))


@pytest.mark.parametrize("model", [awkward(), travel(), ClassModel([], []), GoalModel([], [], [])])
def test_every_format_that_fits_is_written(model):
    assert all(write(model, each).endswith("\n") for each in formats_for(model))


def test_a_format_that_does_not_fit():
    with pytest.raises(UsageError, match=r"An iStar model cannot be written as xmi\. Its formats are: json, istarml"):
        write(travel(), "xmi")
    with pytest.raises(UsageError, match="no format called 'svg'"):
        write(shop(), "svg")
