"""HTML labels are laid out by our own code, so a real browser says where they belong."""

import os
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from umlatlas.imaging.picture import decode

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")

XHTML = 'xmlns="http://www.w3.org/1999/xhtml"'
FEATURE = 'requiredFeatures="http://www.w3.org/TR/SVG11/feature#Extensibility"'


def drawio(html, width, across, down, wrap):
    return f"""<switch><foreignObject width="100%" height="100%" {FEATURE}>
        <div {XHTML} style="display: flex; align-items: unsafe {down}; justify-content: unsafe {across};
            width: {width}px; height: 1px; padding-top: 100px; margin-left: 140px;">
        <div style="font-size: 0; text-align: {"center" if across == "center" else "left"}">
        <div style="display: inline-block; font-size: 14px; font-family: Helvetica; line-height: 1.2;
            color: light-dark(#ff0000, #0000ff); white-space: {wrap}">{html}</div></div></div>
        </foreignObject><text x="10" y="20" fill="red">Cut...</text></switch>
        <switch><g {FEATURE}/><text x="10" y="190" fill="red">Text is not SVG</text></switch>"""


LABELS = {
    "centred": drawio("<b>Order</b><br/>placed", 1, "center", "center", "nowrap"),
    "wrapped": drawio("Authorise payment immediately", 90, "center", "flex-end", "normal"),
    "members": drawio(
        "<p style='margin:0'>+ id: int</p><div>+ total: Money</div>", 200, "flex-start", "flex-start", "normal"
    ),
    "mermaid": f"""<style>#m .node span {{color: red; font: 20px Helvetica; font-size: 20px}}</style>
        <g class="node" transform="translate(120, 80)"><foreignObject width="110" height="24">
        <div {XHTML} style="white-space: nowrap"><span>Warehouse</span></div></foreignObject></g>""",
}


def red_box(picture):
    pixels = np.asarray(picture.convert("RGB"), int)
    rows, columns = np.nonzero(pixels[..., 0] - pixels[..., 2] > 60)
    return np.array([columns.min(), rows.min(), columns.max(), rows.max()])


@pytest.mark.parametrize("name", LABELS)
def test_a_label_lies_where_a_browser_puts_it(name, tmp_path):
    file = tmp_path / "label.svg"
    file.write_text(f'<svg xmlns="http://www.w3.org/2000/svg" id="m" width="400" height="200">{LABELS[name]}</svg>')
    flags = ["--headless", "--disable-gpu", "--disable-background-networking", "--disable-component-update"]
    flags += ["--no-first-run", f"--user-data-dir={tmp_path}/profile", *["--no-sandbox"] * (os.geteuid() == 0)]
    subprocess.run([CHROMIUM, *flags, "--screenshot=shot.png", file.as_uri()], check=True, capture_output=True)

    ours = decode(file.read_bytes(), "RGB").pixels
    assert red_box(ours) * 400 / ours.width == pytest.approx(red_box(Image.open("shot.png")), abs=12)
