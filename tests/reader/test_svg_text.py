import base64

import pytest

from tests.support import CLASSES, EXAMPLES, opened
from umlatlas.reader.text import Text, read_text

XHTML = 'xmlns="http://www.w3.org/1999/xhtml"'
HTML_FEATURE = 'requiredFeatures="http://www.w3.org/TR/SVG11/feature#Extensibility"'


def svg(body, width=400, height=200):
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}">{body}</svg>'.encode()


def raster():
    width, height = opened(CLASSES).size
    return (
        f'<image width="{width}" height="{height}" href="data:image/png;base64,{base64.b64encode(CLASSES).decode()}"/>'
    )


def test_an_example():
    text = read_text((EXAMPLES / "shop/payment-classes.svg").read_bytes())
    assert text.method == "svg"
    assert text.text.startswith("Payment methods\nPayment\n#amount : Money\n")


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ('<text x="9" y="9">Order<tspan font-weight="bold">Item</tspan></text>', "OrderItem"),
        ('<text><tspan x="0" y="9">Заказ</tspan><tspan x="0" dy="1.2em">订单</tspan></text>', "Заказ\n订单"),
        ('<text x="0" y="9">C</text><text x="8" y="9">a</text><text x="14.5" y="9">r</text>', "Car"),
        ('<text x="0" y="9">Cart</text><text x="200" y="9">Order</text>', "Cart\nOrder"),
        ('<title>a</title><defs><text>b</text></defs><g display="none"><text>c</text></g><text>Cart</text>', "Cart"),
        ('<defs><text id="a">Cart</text></defs><use href="#a"/><g id="b"><use href="#b"/></g>', "Cart"),
        (
            f"<switch><foreignObject {HTML_FEATURE}><div {XHTML}>Order<b>Item</b><br/>total</div></foreignObject>"
            f"<text>OrderIt...</text></switch><switch><g {HTML_FEATURE}/><text>Text is not SVG</text></switch>",
            "OrderItem\ntotal",
        ),
        ('<switch><foreignObject requiredExtensions="illustrator"/><g><text>Cart</text></g></switch>', "Cart"),
    ],
)
def test_labels(body, expected):
    assert read_text(svg(body)) == Text(expected, "svg")


def test_the_length_is_limited():
    assert len(read_text(svg(f"<text>{'word ' * 50_000}</text>")).text) == 100_000


def test_outlines_are_read_by_ocr():
    letters = "M20 20v30h18 M52 20h18m-18 0v30h18m-18 -15h15 M84 50v-30h18m-18 15h15 M112 20h24m-12 0v30"
    assert read_text(svg(f'<path d="{letters}" fill="none" stroke="black" stroke-width="4"/>')) == Text("LEFT", "ocr")


def test_a_wrapped_raster_is_read_as_well_as_its_caption():
    text = read_text(svg(raster() + '<text x="9" y="880">Figure 1</text>', 1200, 900))
    assert text.method == "ocr"
    assert text.text.count("Figure 1") == text.text.count("OrderLine") == 1


def test_a_large_drawing_is_read_at_a_legible_size():
    assert "-postcode" in read_text(svg(f'<g transform="translate(3600 50)">{raster()}</g>', 6000, 900)).text
