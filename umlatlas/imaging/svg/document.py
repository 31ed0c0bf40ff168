"""An SVG file as a tree, within limits, and without reading anything else."""

from lxml import etree

from umlatlas.errors import UnreadableImage

NAMESPACE = "http://www.w3.org/2000/svg"
SVG = f"{{{NAMESPACE}}}"
LINKS = ("href", "{http://www.w3.org/1999/xlink}href")
MAX_ELEMENTS = 200_000
MAX_NESTING = 256
TOO_DEEP = f"the SVG is nested more than {MAX_NESTING} deep; export it as PNG"

# No DTD is loaded, and only the file's own entities are resolved.
_PARSER = etree.XMLParser(resolve_entities="internal", no_network=True, huge_tree=True, remove_comments=True)
_IS_TOO_DEEP = etree.XPath(f"boolean({'/*' * (MAX_NESTING + 1)})")


def parse_svg(data: bytes) -> etree._Element:
    if len(data) > MAX_ELEMENTS and data.count(b"<") - data.count(b"</") > MAX_ELEMENTS:
        raise UnreadableImage(f"the SVG has more than {MAX_ELEMENTS:,} elements; export it as PNG")
    try:
        root = etree.fromstring(data.lstrip(), _PARSER)
    except etree.XMLSyntaxError as error:
        raise UnreadableImage(TOO_DEEP if "Excessive depth" in error.msg else f"damaged SVG: {error.msg}") from error
    if root.tag == "svg":  # cut out of a web page, where the namespace goes without saying
        root.set("xmlns", NAMESPACE)
        return parse_svg(etree.tostring(root))
    if root.tag != f"{SVG}svg":
        raise UnreadableImage("XML, but not an SVG image")
    if _IS_TOO_DEEP(root):
        raise UnreadableImage(TOO_DEEP)
    etree.strip_elements(root, "{http://www.w3.org/2001/XInclude}*", f"{SVG}script", with_tail=False)
    return root
