import base64
import html
import string
import zlib
from urllib.parse import quote

import numpy as np
import pytest
from PIL import Image, PngImagePlugin

from tests.support import SEQUENCE, encoded
from umlatlas.classifier.evidence import suggested_labels
from umlatlas.classifier.model import Classifier
from umlatlas.imaging.embedded import EmbeddedSource, embedded_source
from umlatlas.imaging.formats import format_of
from umlatlas.imaging.picture import decode

OBJECTS = "@startuml\r\nobject alice\r\n@enduml"
LIFELINE = '<mxGraphModel><mxCell style="shape=umlLifeline;"/></mxGraphModel>'
PACKED = base64.b64encode(zlib.compress(quote(LIFELINE).encode(), wbits=-15)).decode()
MXFILE = f'<mxfile><diagram>{PACKED}</diagram><diagram><a style="shape=mxgraph.bpmn"/></diagram></mxfile>'


def png_with(method, keyword, text, **options):
    getattr(info := PngImagePlugin.PngInfo(), method)(keyword, text, **options)
    return encoded(Image.new("L", (8, 8)), pnginfo=info)


@pytest.mark.parametrize(
    ("data", "label"),
    [
        (png_with("add_itxt", "plantuml", OBJECTS, zip=True), "object"),
        (png_with("add_text", "plantuml", OBJECTS, zip=True), "object"),
        (png_with("add_text", "mxfile", quote(MXFILE)), "sequence"),
        (f"<svg><!--MD5=[0]\n{OBJECTS}--></svg>".encode(), "object"),
        (f'<svg content="{html.escape(MXFILE)}"/>'.encode(), "sequence"),
        (b'<svg aria-roledescription="er"/>', "er"),
        (b"<svg><?plantuml-src ____?></svg>", None),
        (png_with("add_text", "Comment", OBJECTS), None),
    ],
    ids=range(8),
)
def test_what_an_embedded_source_suggests(data, label):
    assert next(iter(suggested_labels(embedded_source(data, format_of(data)))), None) == label


def test_packed_plantuml_is_unpacked():
    source = embedded_source(b"<svg><!--SRC=[SyfFKj2rKt3CoKnELR1Io4ZDoSa70000]--></svg>", "svg")
    assert source == EmbeddedSource("plantuml", "Bob -> Alice : hello")


def test_a_source_sways_a_doubt_but_not_a_certainty():
    classifier, claim = Classifier(), EmbeddedSource("plantuml", OBJECTS)
    assert classifier.classify(np.asarray(decode(SEQUENCE).pixels), lambda: claim)[0].type == "sequence"

    two_boxes = np.full((120, 400), 255, np.uint8)
    two_boxes[60, 120:280] = two_boxes[30:90, 20:120] = two_boxes[30:90, 280:380] = 0
    two_boxes[31:89, 21:119] = two_boxes[31:89, 281:379] = 255
    verdicts = [classifier.classify(two_boxes, source)[0] for source in (lambda: None, lambda: claim)]
    assert verdicts[1].probabilities["object"] > 3 * verdicts[0].probabilities["object"]


def test_a_packed_source_is_whole_where_a_comment_had_to_part_two_dashes():
    alphabet = string.digits + string.ascii_uppercase + string.ascii_lowercase + "-_"
    digits = str.maketrans(string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/", alphabet)
    source = "".join(f"class C{number**5}\n" for number in range(3000))
    packed = base64.b64encode(zlib.compress(source.encode(), wbits=-15)).decode().translate(digits).rstrip("=")
    assert "--" in packed
    assert embedded_source(f"<svg><!--SRC=[{packed.replace('--', '- -')}]--></svg>".encode(), "svg").text == source
