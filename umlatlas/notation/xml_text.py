"""An XML tree as the text of a file."""

from lxml import etree


def xml_document(root: etree._Element) -> str:
    etree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{etree.tostring(root, encoding="unicode")}\n'
