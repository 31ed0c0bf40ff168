"""Class models in XMI. Ecore is written; Ecore and UML 2 are read."""

from lxml import etree

from umlatlas.errors import UsageError
from umlatlas.notation.limits import check_length
from umlatlas.notation.model import ClassModel
from umlatlas.notation.xmi.ecore import ECORE
from umlatlas.notation.xmi.ecore_reader import read_ecore
from umlatlas.notation.xmi.ecore_writer import as_xmi
from umlatlas.notation.xmi.uml_reader import read_uml

__all__ = ["as_xmi", "from_xmi"]


def from_xmi(xmi: str | bytes) -> ClassModel:
    """Raises `UsageError` for what is no class model. No other file is opened, whatever the XML refers to."""
    encoding, data = ("utf-8", xmi.encode(errors="replace")) if isinstance(xmi, str) else (None, xmi)
    parser = etree.XMLParser(
        encoding=encoding, resolve_entities=False, no_network=True, remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(data.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise UsageError(f"This XMI is not well-formed XML: {error.msg}. Export it again.") from None
    if root.getroottree().docinfo.doctype:
        raise UsageError("This XMI has a DOCTYPE, which could pull in other files. Remove it.")
    for name in (*root.xpath("//@name"), *root.xpath("//details[@key='name']/@value")):
        check_length(name)
    if packages := list(root.iter(f"{{{ECORE}}}EPackage")):
        return read_ecore(packages)
    model = read_uml(root)
    if not model.classes:
        raise UsageError("This XMI holds no classes of Ecore or UML 2. Export it as XMI 2.1 or later.")
    return model
