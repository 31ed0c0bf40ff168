"""A data set as a download, for the owner only. It is written in the atlas's scratch folder, then sent as a ZIP."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Query, Response
from fastapi.responses import StreamingResponse
from pydantic import ConfigDict, Field

from umlatlas import layout
from umlatlas.datasets.options import recipe_and_filters
from umlatlas.errors import disk_failures
from umlatlas.web import answers
from umlatlas.web.asking import FromAForm, Search
from umlatlas.web.problems import ANY_ERROR
from umlatlas.web.rendering import download, page
from umlatlas.web.visit import Owning

router = APIRouter(responses=ANY_ERROR)
_CHUNK = 2**20


class Exportable(Search):
    model_config = ConfigDict(extra="forbid")  # a misspelt filter must not export everything

    collection: str | None = Field(default=None, description="Only diagrams in this collection.")


class ExportForm(FromAForm):
    model_config = ConfigDict(extra="forbid")

    format: str = Field(default="imagefolder", description="imagefolder, parquet, webdataset or manifest.")
    licence: str | None = Field(default=None, description="SPDX ids with commas between, or `permissive`.")
    min_confidence: float | None = None
    reviewed: bool = Field(default=False, description="Only what a person labelled.")
    max_per_repository: int | None = None
    max_per_type: int | None = None
    balance: bool = Field(default=False, description="As many of each type as the rarest has.")
    split: str | None = Field(default=None, description="Such as 80/10/10, or `none`.")
    seed: int | None = None
    resize: int | None = Field(default=None, description="The longer side, in pixels.")
    flatten: bool = Field(default=False, description="Make every picture an opaque RGB PNG.")
    models: bool = Field(default=False, description="Add the models that have been read, as JSON.")
    private: bool = Field(default=False, description="Take private repositories, and name local files.")
    name: str | None = None
    author: str | None = Field(default=None, description="`Family, Given`, with semicolons between authors.")
    url: str | None = Field(default=None, description="Where it will be published.")


@router.get("/export", include_in_schema=False)
def form(visit: Owning, asked: Annotated[Exportable, Query()]) -> Response:
    if asked.collection:
        total = visit.atlas.collections.size(asked.collection)
    else:
        total = answers.search(visit, asked.model_copy(update={"limit": 0}), facets=False).total
    # The form takes these two over, so that it can also clear them.
    query = urlencode(asked.pairs(licence=None, min_confidence=None))
    return page(visit, "export.html", search=asked, total=total, query=query)


@router.post("/export", include_in_schema=False)
@router.post("/api/export", response_class=Response)
def export(visit: Owning, asked: Annotated[Exportable, Query()], chosen: Annotated[ExportForm, Form()]) -> Response:
    """A data set as a ZIP file. The query is that of a search, or `collection=NAME`. For the owner only."""
    options: Any = asked.filters() | chosen.model_dump(exclude_defaults=True) | {"collection": asked.collection}
    options["author"] = (chosen.author or "").split(";")
    name = recipe_and_filters(options)[0].file_name
    parent = visit.atlas.settings.data / layout.SCRATCH
    with disk_failures(f"write the data set in {parent}"):
        parent.mkdir(parents=True, exist_ok=True)
        scratch = TemporaryDirectory(prefix="export-", dir=parent)  # which deletes itself if the answer is never sent
    visit.atlas.export(Path(scratch.name, name), asked.q, like=answers.example(visit, asked), **options)
    return StreamingResponse(_zipped(scratch), 200, download(f"{name}.zip"), "application/zip")


class _Outbox(io.RawIOBase):
    """It cannot seek, so zipfile writes an archive that can be sent as it grows."""

    def __init__(self) -> None:
        self.waiting = bytearray()

    def write(self, data: Any) -> int:
        self.waiting += data
        return len(data)

    def taken(self) -> bytes:
        data, self.waiting = bytes(self.waiting), bytearray()
        return data


def _zipped(scratch: TemporaryDirectory[str]) -> Iterator[bytes]:
    with scratch, _Outbox() as outbox:
        with zipfile.ZipFile(outbox, "w") as archive:
            for file in sorted(filter(Path.is_file, Path(scratch.name).rglob("*"))):
                member = zipfile.ZipInfo(file.relative_to(scratch.name).as_posix())  # undated, so the same each time
                member.file_size, member.external_attr = file.stat().st_size, 0o100644 << 16
                with file.open("rb") as source, archive.open(member, "w") as packed:
                    while chunk := source.read(_CHUNK):
                        packed.write(chunk)
                        if len(outbox.waiting) >= _CHUNK:
                            yield outbox.taken()
        yield outbox.taken()
