"""Blank pictures that carry a source, and a short way to say what was read."""

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from tests.support import encoded
from umlatlas.reader.sources import model_from_source


def model_in(keyword, source, size=(8, 8)):
    (info := PngInfo()).add_itxt(keyword, source)
    return model_from_source(encoded(Image.new("1", size), pnginfo=info), "png")


def relations(model):
    parts = (
        (
            *(each.source, each.source_multiplicity, each.kind, each.directed and "to"),
            *(each.target_multiplicity, each.target_role, each.target, each.label and f": {each.label}"),
        )
        for each in model.relations
    )
    return [" ".join(filter(None, each)) for each in parts]


def classes(model):
    return [
        " ".join([each.kind, each.name, *(a.name for a in each.attributes), *(f"{o.name}()" for o in each.operations)])
        for each in model.classes
    ]
