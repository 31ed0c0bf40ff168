"""CITATION.cff, and Croissant 1.0 metadata."""

import json
from pathlib import Path
from typing import Any
from urllib.parse import quote

from umlatlas.datasets.contents import Contents
from umlatlas.datasets.manifest import COLUMNS, MANIFEST, MEANINGS
from umlatlas.datasets.options import Recipe
from umlatlas.indexer.documents import UNKNOWN

_CROISSANT_TERMS = (
    "citeAs column equivalentProperty extract field fileProperty fileObject fileSet format includes isLiveDataset "
    "jsonPath key md5 parentField path recordSet references regex repeated replace samplingRate separator source "
    "subField transform"
)
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
    **{term: {"@id": f"cr:{term}", "@type": "@json"} for term in ("data", "examples")},
    **{term: f"cr:{term}" for term in _CROISSANT_TERMS.split()},
}
_DATA_TYPES = {str: "sc:Text", int: "sc:Integer", float: "sc:Float"}
_SHARDS = {"parquet": ("application/x-parquet", "data/*.parquet"), "webdataset": ("application/x-tar", "data/*.tar")}
_RASTERS = ("png", "jpeg", "webp", "bmp", "tiff")
_NOBODY = "anonymous"


def write_citation(folder: Path, recipe: Recipe, contents: Contents) -> None:
    """Each value is JSON, which YAML reads too."""
    fields = {
        "cff-version": "1.2.0",
        "message": "If you use this data set, please cite it as below.",
        "type": "dataset",
        "title": recipe.title,
        "abstract": _abstract(contents),
        "authors": [_author(name) for name in dict.fromkeys(recipe.author or [_NOBODY])],
        "version": contents.digest[:12],
        "date-released": contents.newest,
        "url": recipe.url,
        "identifiers": [{"type": "other", "value": contents.digest, "description": f"SHA-256 of {MANIFEST}"}],
    }
    lines = (f"{name}: {json.dumps(value, ensure_ascii=False)}\n" for name, value in fields.items() if value)
    (folder / "CITATION.cff").write_bytes("".join(lines).encode())


def _author(typed: str) -> dict[str, str]:
    """`Family, Given` is a person. Any other name is cited as it stands."""
    family, _, given = (part.strip() for part in typed.partition(","))
    return {"family-names": family, "given-names": given} if family and given else {"name": typed}


def _abstract(contents: Contents) -> str:
    by_people = contents.by("labelled_by").get(("person",), 0)
    return (
        f"Diagrams by type, each with its source and licence: {contents.total:,} in all, {by_people:,} labelled by "
        f"people and {contents.total - by_people:,} by a model."
    )


def write_croissant(folder: Path, recipe: Recipe, contents: Contents) -> None:
    authors = recipe.author or (_NOBODY,)
    listing = {"@id": MANIFEST, "name": MANIFEST, "contentUrl": MANIFEST, "encodingFormat": "text/csv"}
    columns = [
        _field(f"manifest/{name}", _DATA_TYPES[kind], {"fileObject": {"@id": MANIFEST}, "extract": {"column": name}})
        | {"description": MEANINGS[name]}
        for name, kind in COLUMNS.items()
    ]
    files, records = _pictures(recipe.format)
    described = {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": recipe.title,
        "description": _abstract(contents),
        "license": [
            name if name == UNKNOWN else f"https://spdx.org/licenses/{quote(name)}.html"
            for (name,) in contents.by("licence")
        ],
        "url": recipe.url or f"urn:sha256:{contents.digest}",
        "creator": [{"@type": "sc:Person" if "," in name else "sc:Organization", "name": name} for name in authors],
        "datePublished": contents.newest or None,
        "version": f"1.0.0+{contents.digest[:12]}",
        "citeAs": f"{'; '.join(authors)}. {recipe.title}, version {contents.digest[:12]}.",
        "distribution": [{"@type": "cr:FileObject", **listing, "sha256": contents.digest}, *files],
        "recordSet": [_record_set("manifest", columns) | {"key": {"@id": "manifest/sha256"}}, *records],
    }
    text = json.dumps({name: value for name, value in described.items() if value}, ensure_ascii=False, indent=2)
    (folder / "croissant.json").write_bytes(f"{text}\n".encode())


def _pictures(layout: str) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """The set of files that holds them, and their records where Croissant can describe those."""
    if layout == "manifest":
        return [], []
    rasters = [f"image/{each}" for each in _RASTERS], [f"*/*/*.{each}" for each in _RASTERS]
    encoding, pattern = _SHARDS.get(layout, rasters)
    files = {"@type": "cr:FileSet", "@id": "files", "name": "files", "encodingFormat": encoding, "includes": pattern}
    if layout == "webdataset":
        return [files], []
    if layout == "parquet":
        sources: dict[str, Any] = {name: {"extract": {"column": name}} for name in ("image", "id", "label", "split")}
        sources["image"]["transform"] = {"jsonPath": "bytes"}
    else:
        forms = {"id": r"^.*/(\w+)\.\w+$", "label": "^.*/([^/]+)/[^/]+$", "split": "^(?:.*/)?([^/]+)/[^/]+/[^/]+$"}
        sources = {"image": {"extract": {"fileProperty": "content"}}}
        sources |= {
            name: {"extract": {"fileProperty": "fullpath"}, "transform": {"regex": form}}
            for name, form in forms.items()
        }
    fields = [
        _field(
            f"pictures/{name}",
            "sc:ImageObject" if name == "image" else "sc:Text",
            {"fileSet": {"@id": "files"}, **source},
        )
        for name, source in sources.items()
    ]
    return [files], [_record_set("pictures", fields)]


def _record_set(name: str, fields: list[dict[str, Any]]) -> dict[str, Any]:
    return {"@type": "cr:RecordSet", "@id": name, "name": name, "field": fields}


def _field(name: str, data_type: str, source: dict[str, Any]) -> dict[str, Any]:
    return {"@type": "cr:Field", "@id": name, "name": name, "dataType": data_type, "source": source}
