"""The smallest case of each fault that fuzzing or reading has found in a parser.

Those that once took far more than linear time are large enough to have taken minutes, or all memory.
"""

import json
import zlib
from itertools import pairwise

import pytest

from tests.imaging.test_svg import colours, svg
from tests.reader.sources.pictures import model_in
from tests.support import CLASSES
from umlatlas.crawler import pack
from umlatlas.crawler.lfs import pointer_in
from umlatlas.crawler.licences import Licences
from umlatlas.crawler.markdown import Captions
from umlatlas.crawler.page import read_page
from umlatlas.crawler.sitemap import read_sitemap
from umlatlas.errors import UnreadableImage, UsageError
from umlatlas.imaging.embedded import embedded_source
from umlatlas.imaging.picture import decode
from umlatlas.notation.correcting import from_file, vouched_for
from umlatlas.notation.json_form import from_json
from umlatlas.notation.model import Class, ClassModel, Relation
from umlatlas.notation.prose import describe_written
from umlatlas.notation.writing import write
from umlatlas.reader.drawio import drawio_text

SITE = "https://example.org/"
ECORE = '<e:EPackage xmlns:e="http://www.eclipse.org/emf/2002/Ecore" xmlns:x="http://www.omg.org/XMI">{}</e:EPackage>'
UML = '<a xmlns:x="x">{}</a>'


def test_an_lfs_pointer_with_many_extensions_and_no_id():
    assert pointer_in(b"version https://git-lfs/1\n" + b"ext- " * 60) is None


@pytest.mark.parametrize(
    "tree", [b"1" * 300_000, b"40000 a\0" + bytes(20) + (b"160000 b\0" + bytes(20)) * 100_000], ids=range(2)
)
def test_a_tree_that_is_none_or_has_no_end(tree):
    with pytest.raises(pack.Unparsable):
        pack.files_of("commit", {"commit": b"tree " + b"0" * 40, "0" * 40: tree})


def test_a_licence_file_without_a_name():
    (licences := Licences()).read("", b"")
    assert licences.at_the_top is None


@pytest.mark.parametrize("holder", ["<figure>{}<figcaption>Orders", "<p><span>{}</span><em>Orders</em>"])
def test_many_images_under_one_caption(holder):
    page = read_page(holder.format("<img src=a.png><b></b>" * 5000), SITE)
    assert list(page.images) == [f"{SITE}a.png"]


def test_a_long_base_is_not_copied_into_every_link():
    assert read_page(f'<base href="{"a" * 3000}/"><a href="b">', SITE).links == [f"{SITE}b"]


def test_a_srcset_of_commas():
    assert read_page(f'<img srcset="a{"," * 300_000}b" src="c.png">', SITE).images == {f"{SITE}c.png": ""}


def test_a_page_or_sitemap_past_its_limit_says_so():
    assert "1,000,000 tags" in read_page("<a>" * 1_000_001, SITE).passed_limit
    assert "3,000,000 tags" in read_sitemap(b"<urlset>" + b"<a/>" * 3_000_000).passed_limit


def test_a_long_markdown_definition_that_is_used_again_and_again():
    (captions := Captions()).read("a.md", b'![Orders](a.png) %b\n\n[b]: b.png "%b"' % (b"![b]" * 3000, b"c" * 900_000))
    assert captions.of("a.png") == "Orders"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("<g/>" * 200_000, "200,000 elements"),
        ("<g>" * 256 + "</g>" * 256, "256 deep"),
        ("".join(f'<g id="{at + 1}">' + f'<use href="#{at}"/>' * 10 + "</g>" for at in range(9)), "20 s to draw"),
    ],
    ids=range(3),
)
def test_an_svg_past_a_limit(body, cause):
    with pytest.raises(UnreadableImage, match=cause):
        decode(svg(body))


def test_an_svg_of_a_vanishing_size():
    with pytest.raises(UnreadableImage):
        decode(svg("", 'width="1e-320" height="1e-320"'))


def test_css_variables_made_of_variables():
    variables = "".join(f"--{name}:{f'var(--{part})' * 12};" for name, part in pairwise("abcde"))
    assert decode(svg(f"<style>:root{{{variables}}} a{{b:{'var(--a)' * 5000}}}</style>")).width == 200


@pytest.mark.parametrize("effect", ['style="filter:drop-shadow(9px 9px 3px blue)"', 'filter="url(#blur)"'])
def test_shadows_and_blurs_are_left_out(effect):
    blur = '<filter id="blur"><feGaussianBlur stdDeviation="5"/></filter>'
    assert colours(svg(f'{blur}<rect width="100" height="100" fill="red" {effect}/>')) == {(255, 0, 0), (255,) * 3}


def test_a_filter_that_paints_is_kept():
    flood = '<filter id="f"><feFlood flood-color="red"/></filter><rect width="200" height="100" filter="url(#f)"/>'
    assert colours(svg(flood)) == {(255, 0, 0)}


def test_a_source_past_its_limit_is_passed_over_and_not_cut():
    text = b"plantuml\0\0" + zlib.compress(b"class A\n".ljust(16 * 2**20 + 1), 1)
    assert embedded_source(CLASSES[:33] + len(text).to_bytes(4) + b"zTXt" + text + bytes(4), "png") is None


@pytest.mark.parametrize("source", [" ", "\0"])
def test_a_drawio_source_that_is_no_xml(source):
    assert model_in("mxfile", source) is None


def test_a_source_whose_model_could_not_be_loaded_again():
    rows = "\n".join([",".join("a" * 400)] * 51)
    assert model_in("plantuml", f"@startuml\nclass A {{\n{rows}\n}}\n@enduml") is None


def test_a_row_that_is_continued_without_end():
    [found] = model_in("plantuml", "class A {\ngo()\n" + "})\n" * 3000 + "}").classes
    assert [each.name for each in found.operations] == ["go"]


def test_placeholders_do_not_multiply():
    label = drawio_text(f'<a><object label="{"%b%" * 1000}" b="{"c" * 1000}" placeholders="1"><mxCell/></object></a>')
    assert len(label) < 30_000


def goals(**box):
    return json.dumps(
        {"actors": [{"id": "a", "name": "A", "box": dict.fromkeys(("x", "y", "width", "height"), 1) | box}]}
    )


NAMES = range(200)
EACH_TO_EACH = "".join(f'<c x:type="Class" x:id="{each}" name="{each}"/>' for each in NAMES)
EACH_TO_EACH += '<d x:type="Usage" client="{0}" supplier="{0}"/>'.format(" ".join(map(str, NAMES)))


@pytest.mark.parametrize(
    ("file", "message"),
    [
        (goals(x=1e308, width=1e308), "beyond any picture"),
        (goals(width=-1), "negative size"),
        (json.dumps({"classes": [{"name": "A" * 2001}]}), "2,000 characters"),
        (UML.format(f'<c x:type="Class" name="{"A" * 2001}"/>'), "2,000 characters"),
        (UML.format(EACH_TO_EACH), "20,000 nodes"),
    ],
    ids=range(5),
)
def test_a_model_past_a_limit(file, message):
    with pytest.raises(UsageError, match=message):
        vouched_for(from_file(file.encode()), None)


@pytest.mark.parametrize(
    "file",
    [
        ECORE.format('<eClassifiers x:type="EClass"><eOperations upperBound="{}"/></eClassifiers>'),
        UML.format('<c x:type="Class" name="A"><ownedAttribute><upperValue value="{}"/></ownedAttribute></c>'),
    ],
)
def test_a_bound_of_five_thousand_digits(file):
    [found] = from_file(file.format("9" * 5000).encode()).classes
    assert (found.attributes + found.operations)[0].multiplicity.endswith("*")


def test_thousands_of_members_that_were_all_renamed():
    details = [{"name": f"{'abcdefg'[at % 7]}{at}", "type": "int"} for at in range(2000)]
    names = [f"z{at}zz" for at in range(2000)] + [details[-1]["name"]]
    model = from_json({"classes": [{"name": "A", "attributes": names, "member_details": {"operations": details}}]})
    assert model.classes[0].attributes[-1].type == "int"


def test_a_dependum_that_many_share():
    actors = [{"id": f"a{at}", "name": f"Actor {at}"} for at in range(200)]
    links = [{"kind": "dependency", "from": each["id"], "to": "e"} for each in actors[:100]]
    links += [{"kind": "dependency", "from": "e", "to": each["id"]} for each in actors[100:]]
    model = from_json({"actors": actors, "elements": [{"id": "e", "name": "Pay", "kind": "goal"}], "links": links})
    assert len(json.loads(write(model, "pistar"))["dependencies"]) == 100
    assert write(model, "text").count("Actor 150") < 10


def test_a_long_line_of_ancestors():
    names = [f"C{at}" for at in range(1000)]
    relations = [Relation("generalization", child, parent) for parent, child in pairwise([*names, names[0]])]
    assert write(ClassModel(list(map(Class, names)), relations), "xmi").count("eSuperTypes") == len(names) - 1


def test_a_description_of_unprintable_characters():
    assert describe_written("\u200b").summary == "Nothing legible. Written by a person."
