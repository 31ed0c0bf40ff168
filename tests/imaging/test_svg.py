import numpy as np
import pytest
from PIL import Image

from tests.support import encoded
from umlatlas.errors import UnreadableImage
from umlatlas.imaging.picture import decode

NAMESPACES = 'xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink"'
RED, WHITE = (255, 0, 0), (255, 255, 255)


def svg(body, root='width="200" height="100"', prolog=""):
    return f"{prolog}<svg {NAMESPACES} {root}>{body}</svg>".encode()


def colours(data):
    return {colour for _, colour in decode(data, "RGB").pixels.getcolors(2**20)}


@pytest.mark.parametrize(
    ("root", "size"),
    [
        ('width="200" height="100"', (200, 100)),
        ('viewBox="-5 -5 300 100" width="100%"', (300, 100)),
        ('viewBox="0,0,300,100" width="600"', (600, 200)),
        ('width="2in" height="72pt"', (192, 96)),
        ('width="90000" height="30000"', (90000, 30000)),
        ("", (150, 50)),
    ],
)
def test_any_stated_size_is_drawn_at_a_legible_one(root, size):
    picture = decode(svg('<rect width="150" height="50"/>', root))
    assert (picture.width, picture.height) == size
    assert 1024 <= picture.pixels.width <= 2048
    assert picture.pixels.width / picture.pixels.height == pytest.approx(size[0] / size[1], rel=0.01)


@pytest.mark.parametrize(
    "data",
    [
        svg('<rect width="100%" height="100%" style="fill: light-dark(rgb(255, 0, 0), rgb(0, 0, 255))"/>'),
        svg('<rect width="100%" height="100%" fill="var(--unset, light-dark(red, blue))"/>'),
        svg(
            "<style>:root{--ink:red} @media (prefers-color-scheme: dark){:root{--ink:blue}} rect{fill:var(--ink)}"
            '</style><rect width="100%" height="100%"/>'
        ),
        svg("", 'width="200" height="100" style="background: red"'),
        svg('<rect width="100%" height="100%" fill="&ink;"/>', prolog='\n<!DOCTYPE svg [<!ENTITY ink "red">]>'),
        svg('<rect width="100%" height="100%" fill="red"/>').decode().encode("utf-16"),
        b'<svg width="200" height="100"><rect width="100%" height="100%" fill="red"/></svg>',
    ],
    ids=range(7),
)
def test_colours_are_those_of_a_light_page(data):
    assert colours(data) == {RED}


def test_nothing_outside_the_file_is_read(tmp_path, serve):
    red = encoded(Image.new("RGB", (10, 10), RED))
    (tmp_path / "red.png").write_bytes(red)
    (tmp_path / "secret.txt").write_text("secret words")
    site = serve({"/red.png": red})
    places = ("red.png", tmp_path / "red.png", (tmp_path / "red.png").as_uri(), f"{site.url}/red.png")
    images = "".join(f'<image xlink:href="{place}" width="200" height="100"/>' for place in places)
    include = f'<i:include xmlns:i="http://www.w3.org/2001/XInclude" parse="text" href="{tmp_path}/secret.txt"/>'

    assert colours(svg(f'<rect width="100%" height="100%" fill="white"/>{images}<text y="50">{include}</text>')) == {
        WHITE
    }
    with pytest.raises(UnreadableImage, match="damaged SVG"):
        decode(svg("<text>&x;</text>", prolog=f'<!DOCTYPE svg [<!ENTITY x SYSTEM "file://{tmp_path}/secret.txt">]>'))
    assert site.hits == []


def test_entities_and_nesting_cannot_exhaust_the_machine():
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    for data in (
        svg("<text>&e9;</text>", prolog=f'<!DOCTYPE svg [<!ENTITY e0 "ha">{entities}]>'),
        svg("<g>" * 9000 + "</g>" * 9000),
    ):
        with pytest.raises(UnreadableImage):
            decode(data)


def test_text_is_fitted_to_its_stated_length():
    page = np.asarray(decode(svg('<text x="20" y="50" font-size="20" textLength="160">Order</text>')).pixels)
    inked = np.flatnonzero(page.min(axis=0) < 128) * 200 / page.shape[1]
    assert (inked[0], inked[-1]) == pytest.approx((20, 180), abs=6)
