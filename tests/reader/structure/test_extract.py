import subprocess
import sys

import numpy as np
import onnxruntime
import pytest
from lxml import etree
from PIL import Image, ImageOps

from tests.reader.structure.drawings import photographed, ticket_office, zoo
from tests.support import CHART, CLASSES, EXAMPLES, SEQUENCE, cli, encoded, opened, scaled, write_files
from umlatlas import Atlas

ZOO = {
    ("generalization", "Horse", "Animal"),
    ("generalization", "Parrot", "Animal"),
    ("generalization", "Shark", "Animal"),
    ("composition", "Aquarium", "Shark"),
    ("aggregation", "Stable", "Horse"),
    ("dependency", "Keeper", "Animal"),
    ("realization", "Stable", "Keeper"),
}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    drawn = zoo()
    pictures = {
        "orders.png": encoded(opened(CLASSES)),
        "zoo.png": drawn,
        "zoo-large.jpg": encoded(opened(scaled(drawn, 2.5)), "JPEG", quality=70),
        "zoo-dark.png": encoded(ImageOps.invert(opened(drawn))),
        "zoo-photograph.jpg": photographed(opened(drawn)),
        "office.png": ticket_office(),
    }
    folder = write_files(tmp_path_factory.mktemp("pictures"), pictures)
    return {found.path.rpartition("/")[2]: found for found in Atlas(folder / "none").extract(folder)}


def test_members_keep_their_types_and_lines_their_multiplicities(read):
    found = read["orders.png"]
    classes = {each.name: each for each in found.model.classes}

    assert (found.type, found.origin) == ("class", "picture")
    assert set(classes) == {"Customer", "Order", "OrderLine", "Product", "Address", "OrderStatus"}
    assert [(each.name, each.type) for each in classes["Order"].attributes] == [
        ("number", "String"),
        ("placedOn", "Date"),
        ("status", "OrderStatus"),
    ]
    assert [each.name for each in classes["Order"].operations] == ["total", "cancel"]
    whole = next(each for each in found.model.relations if each.kind == "composition")
    assert (whole.source, whole.target, whole.target_multiplicity) == ("Order", "OrderLine", "1..*")
    assert "Order is made of one or more OrderLines" in found.to("text")


@pytest.mark.parametrize("name", ["zoo.png", "zoo-large.jpg", "zoo-dark.png", "zoo-photograph.jpg"])
def test_lines_are_followed_through_trunks_and_crossings(read, name):
    relations = read[name].model.relations
    assert sorted((each.kind, each.source, each.target) for each in relations) == sorted(ZOO)


@pytest.mark.parametrize(
    ("name", "centre"), [("zoo.png", (625, 48)), ("zoo-large.jpg", (1562, 120)), ("zoo-photograph.jpg", (1343, 180))]
)
def test_positions_are_those_of_the_picture(read, name, centre):
    keeper = next(each for each in read[name].model.classes if each.name == "Keeper")
    box = keeper.box

    assert (box.x + box.width / 2, box.y + box.height / 2) == pytest.approx(centre, abs=8)
    assert (keeper.operations[0].visibility, keeper.confidence > 0.6) == ("public", True)


def test_istar_directions_come_from_the_markers(read):
    model = read["office.png"].model
    names = {part.id: part.name for part in model.actors + model.elements}

    assert {(each.kind, each.name, names.get(each.actor)) for each in model.elements} == {
        ("task", "Plan trip", "Traveller"),
        ("task", "Pack bags", "Traveller"),
        ("task", "Buy ticket", "Traveller"),
        ("goal", "Seat booked", "Traveller"),
        ("resource", "Ticket", None),
    }
    assert {(each.kind, names[each.source], names[each.target]) for each in model.links} == {
        ("and", "Pack bags", "Plan trip"),
        ("and", "Buy ticket", "Plan trip"),
        ("or", "Buy ticket", "Seat booked"),
        ("dependency", "Buy ticket", "Ticket"),
        ("dependency", "Ticket", "Airline"),
    }
    assert etree.fromstring(read["office.png"].to("istarml").encode()).findall(".//ielement/graphic")


def test_a_picture_with_no_model_gets_a_message(tmp_path):
    blank = encoded(Image.new("L", (300, 200), 255))
    write_files(tmp_path, {"a.png": SEQUENCE, "b.png": CHART, "c.png": "?", "d.png": blank, "e.png": zoo()})
    outcome = cli("extract", "a.png", "b.png", "c.png", "d.png", "e.png", "--to", "json")

    assert outcome.status == 0
    assert [("error" in row, "classes" in row) for row in outcome.rows] == [(True, False)] * 4 + [(False, True)]
    assert "its type is sequence" in outcome.err
    assert not (tmp_path / "atlas").exists()
    forced = cli("extract", "d.png", "--as", "class")
    assert (forced.status, "no class with a legible name" in forced.err) == (1, True)


def test_other_types_are_given_in_words():
    spoken = cli("extract", EXAMPLES / "shop/checkout-sequence.png", "--to", "text").out
    assert "sequence diagram" in spoken
    assert "structure was not read" in spoken
    assert spoken.index("confirm cart") < spoken.index("show outcome")


def test_pictures_of_one_name_get_a_file_and_an_overlay_each(tmp_path):
    write_files(tmp_path, {"in/a/zoo.png": zoo(), "in/b/zoo.png": CLASSES})
    assert cli("extract", "in", "--to", "plantuml", "-o", "models", "--overlay", "seen").status == 0

    assert "Aquarium" in (tmp_path / "models/zoo.puml").read_text()
    assert "OrderLine" in (tmp_path / "models/zoo-2.puml").read_text()
    colours = {colour for _, colour in Image.open(tmp_path / "seen/zoo.overlay.png").getcolors(10**6)}
    assert (0x00, 0x72, 0xB2) in colours


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--to", "pdf"], "no format called"),
        (["--as", "sequence"], "no notation called"),
        (["a.png", "--to", "xmi"], "a file of its own"),
        (["--overlay", "a.png"], "the picture itself"),
    ],
)
def test_wrong_calls_are_named(tmp_path, arguments, message):
    write_files(tmp_path, {"a.png": CLASSES})
    outcome = cli("extract", "a.png", *arguments)
    assert (outcome.status, message in outcome.err, (tmp_path / "a.png").read_bytes()) == (2, True, CLASSES)


def test_training_writes_a_detector_that_takes_any_size(tmp_path):
    subprocess.run([sys.executable, "-m", "umlatlas.reader.structure.training", tmp_path, "2"], check=True)
    network = onnxruntime.InferenceSession(tmp_path / "detector.onnx")
    fine, coarse = network.run(None, {"view": np.zeros((1, 1, 64, 160), np.float32)})

    assert (fine.shape[2:], coarse.shape[2:]) == ((32, 80), (16, 40))
    assert np.isfinite(coarse).all()
