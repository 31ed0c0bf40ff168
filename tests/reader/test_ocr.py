import font_roboto
import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

from tests.support import CLASSES, encoded, opened, scaled
from umlatlas.errors import UnreadableImage
from umlatlas.reader.ocr.lines import read_lines
from umlatlas.reader.ocr.spelling import respelled
from umlatlas.reader.text import Text, read_text

NAMES = {"Customer", "Order", "OrderLine", "Product", "Address", "OrderStatus"}


def page(labels, size=(400, 200), font=font_roboto.Roboto):
    """Drawn large and shrunk, since hinting at a small size spaces this font's letters unevenly."""
    image = Image.new("L", (3 * size[0], 3 * size[1]), "white")
    for (x, y), label in labels.items():
        ImageDraw.Draw(image).text((3 * x, 3 * y), label, font=ImageFont.truetype(font, 42))
    return image.reduce(3)


def lines_of(image):
    return read_text(encoded(image)).text.splitlines()


@pytest.mark.parametrize(
    "data",
    [
        encoded(opened(CLASSES), "JPEG"),
        encoded(ImageOps.invert(opened(CLASSES))),
        scaled(CLASSES, 0.7),
        scaled(CLASSES, 4),
    ],
    ids=["jpeg", "dark", "small", "large"],
)
def test_class_names_come_out_exactly(data):
    text = read_text(data)
    assert text.method == "ocr"
    assert set(text.text.split()) >= NAMES


def test_small_text_on_a_large_page_is_read_once_even_across_tiles():
    labels = {(100 + 130 * step, 50 + 60 * step): f"Warehouse{step}" for step in range(2, 30)}
    assert lines_of(page(labels, (4200, 2000))) == list(labels.values())


def test_a_few_tiny_words_are_read():
    image = page({(20, 20): "House", (220, 120): "Room"}).resize((160, 80), Image.Resampling.BICUBIC)
    assert lines_of(image) == ["House", "Room"]


def test_stacked_lines_stay_together():
    labels = {(20, 20): "Customer", (20, 40): "name", (220, 18): "Order", (220, 38): "total", (20, 150): "Product"}
    assert lines_of(page(labels)) == list(labels.values())


@pytest.mark.parametrize("angle", [90, -90, 25])
def test_turned_text(angle):
    turned = page({(20, 40): "Shipping department"}, (200, 100))
    assert lines_of(turned.rotate(angle, Image.Resampling.BICUBIC, True, fillcolor="white")) == ["Shipping department"]


def test_accents():
    assert lines_of(page({(20, 20): "Größe", (20, 100): "Bibliothèque"})) == ["Größe", "Bibliothèque"]


def test_chinese():
    try:
        font = ImageFont.truetype("wqy-microhei.ttc").path
    except OSError:
        pytest.skip("needs the font WenQuanYi Micro Hei")
    assert lines_of(page({(20, 20): "订单管理系统"}, font=font)) == ["订单管理系统"]


def test_a_line_has_its_box():
    (line,) = read_lines(np.asarray(page({(200, 100): "Customer"})))
    assert line.text == "Customer"
    assert line.box == pytest.approx((200, 100, 262, 116), abs=7)


@pytest.mark.parametrize("name", ["OrderItem", "userId", "getById", "IUserService", "Invoice", "RestAPI", "UserInfo"])
def test_a_capital_i_is_told_from_l(name):
    assert respelled(name.replace("I", "l")) == name


@pytest.mark.parametrize("name", ["field", "Child", "World", "threshold", "alteration", "illness", "modelDAO", "list"])
def test_a_real_l_is_kept(name):
    assert respelled(name) == name


@pytest.mark.parametrize("size", [(1, 1), (300, 200), (20_000, 1), (2, 20_000)])
def test_a_blank_picture_says_nothing(size):
    assert read_text(encoded(Image.new("L", size, "white"))) == Text("", "ocr")


@pytest.mark.parametrize("data", [b"", b"words", CLASSES[:2000], b"<svg><text>", b"<feed><text>a</text></feed>"])
def test_what_cannot_be_decoded_is_refused(data):
    with pytest.raises(UnreadableImage):
        read_text(data)
