"""Review, as pages and as JSON. All of it is for the owner only."""

from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, Body, File, Form, Query, Response
from fastapi.responses import RedirectResponse

from umlatlas.curation.names import rater_name
from umlatlas.errors import UsageError, disk_failures
from umlatlas.records import Imported, Labelled, Queue, ReviewReport, Sample
from umlatlas.web.limits import MOST_LABELS
from umlatlas.web.problems import ANY_ERROR
from umlatlas.web.rendering import download, json_response, page
from umlatlas.web.visit import Owning, Visit

KEYS = {
    "class": "c",
    "sequence": "s",
    "use_case": "u",
    "activity": "a",
    "state_machine": "t",
    "component": "m",
    "deployment": "d",
    "package": "p",
    "object": "o",
    "communication": "n",
    "composite_structure": "r",
    "timing": "i",
    "interaction_overview": "v",
    "profile": "f",
}

api = APIRouter(prefix="/api/review", responses=ANY_ERROR)
pages = APIRouter(prefix="/review", include_in_schema=False)

SampleName = Annotated[str, Query(description="A sample's name.")]
RaterName = Annotated[str, Query(description="By default, the login that runs the server.")]


@dataclass(frozen=True)
class Samples:
    samples: list[Sample]


@api.get("/queue", response_model=Queue)
def queue(
    visit: Owning,
    sample: SampleName = "",
    rater: RaterName = "",
    type: Annotated[str, Query(description="Only those that the model gave this type.")] = "",
    disputed: Annotated[bool, Query(description="The disagreements to settle.")] = False,
    limit: int = 24,
) -> Response:
    """The least certain pictures, or what a rater has left of a sample. Review is for the owner only."""
    return json_response(visit.atlas.review.queue(limit, type=type, sample=sample, rater=rater, disputed=disputed))


@api.post("/labels", response_model=Labelled)
def label(
    visit: Owning,
    types: Annotated[
        dict[str, str], Body(max_length=MOST_LABELS, description="The type for each id; `not_uml` rejects.")
    ],
    rater: Annotated[str, Body()] = "",
    vote: Annotated[bool, Body(description="Count them beside other raters' labels, as in a sample.")] = False,
) -> Response:
    """All are recorded, or none."""
    return json_response(visit.atlas.review.label(types, rater, vote=vote))


@api.delete("/labels/{batch}", response_model=Labelled)
def undo(visit: Owning, batch: str) -> Response:
    """Take back the labels of one request."""
    return json_response(visit.atlas.review.undo(batch))


@api.get("/labels.csv", response_class=Response)
def sheet(
    visit: Owning,
    sample: SampleName = "",
    blank: Annotated[bool, Query(description="The sample's pictures with no labels, to fill in.")] = False,
) -> Response:
    """The labels, with their raters and times."""
    text = visit.atlas.review.sheet(sample, blank=blank)
    return Response(text, 200, download(f"{sample or 'labels'}{'-blank' * blank}.csv"), "text/csv")


@api.post("/labels.csv", response_model=Imported)
def import_sheet(visit: Owning, sheet: Annotated[bytes, File()], rater: Annotated[str, Form()] = "") -> Response:
    """Take labels from CSV with the columns `id` and `label`."""
    return json_response(_imported(visit, sheet, rater))


@api.get("/samples", response_model=Samples)
def samples(visit: Owning) -> Response:
    """Each sample, and how far its raters are."""
    return json_response(Samples(visit.atlas.review.samples()))


@api.post("/samples", response_model=Sample)
def draw(
    visit: Owning,
    name: Annotated[str, Body()],
    size: Annotated[int, Body()] = 200,
    seed: Annotated[int, Body()] = 0,
    suggests: Annotated[bool, Body(description="Whether raters see the model's verdict.")] = False,
    unlabelled: Annotated[bool, Body(description="Draw only from pictures with no label yet.")] = False,
    fetch: Annotated[bool, Body(description="Draw from all rejects, and crawl again for their pixels.")] = False,
) -> Response:
    """Draw a stratified random sample."""
    return json_response(
        visit.atlas.review.sample(name, size, seed=seed, suggests=suggests, unlabelled=unlabelled, fetch=fetch)
    )


@api.get("/report", response_model=ReviewReport)
def report(visit: Owning, sample: SampleName = "") -> Response:
    """Agreement and disagreements; for a sample, also the atlas's precision and recall."""
    return json_response(visit.atlas.review.report(sample))


@pages.get("")
def desk(visit: Owning, sample: str = "", rater: str = "", type: str = "", disputed: bool = False) -> Response:
    review = visit.atlas.review
    if type or sample:  # a wrong one gets an error page
        review.queue(0, type=type, sample=sample, disputed=disputed)
    kept, others = review.types()
    return page(
        visit,
        "review.html",
        queue={"sample": sample, "type": type, "disputed": disputed},
        rater=rater,
        login=rater_name(None),
        samples=review.samples(),
        keys=KEYS | dict(zip((name for name in kept if name not in KEYS), "123456789", strict=False)),
        kept=kept,
        others=others,
    )


@pages.get("/report")
def report_page(visit: Owning, sample: str = "") -> Response:
    return _report_page(visit, sample, None)


@pages.post("/samples")
def draw_from_form(
    visit: Owning,
    name: Annotated[str, Form()],
    size: Annotated[int, Form()],
    seed: Annotated[int, Form()] = 0,
    suggests: Annotated[bool, Form()] = False,
    unlabelled: Annotated[bool, Form()] = False,
    fetch: Annotated[bool, Form()] = False,
) -> Response:
    drawn = visit.atlas.review.sample(name, size, seed=seed, suggests=suggests, unlabelled=unlabelled, fetch=fetch)
    return RedirectResponse(f"/review?{urlencode({'sample': drawn.name})}", 303)


@pages.post("/report")
def import_from_form(
    visit: Owning, sheet: Annotated[bytes, File()], rater: Annotated[str, Form()] = "", sample: str = ""
) -> Response:
    return _report_page(visit, sample, _imported(visit, sheet, rater))


def _report_page(visit: Visit, sample: str, imported: Imported | None) -> Response:
    review, query = visit.atlas.review, urlencode({"sample": sample})
    return page(
        visit,
        "report.html",
        report=review.report(sample),
        samples=review.samples(),
        imported=imported,
        query=query,
        json_url=f"/api/review/report?{query}",
    )


def _imported(visit: Visit, sheet: bytes, rater: str) -> Imported:
    with disk_failures("keep the sheet in a temporary file"), TemporaryDirectory(prefix="umlatlas-") as folder:
        (file := Path(folder, "labels.csv")).write_bytes(sheet)
        try:
            return visit.atlas.review.import_labels(file, rater)
        except UsageError as error:
            raise UsageError(str(error).replace(str(file), "The sheet")) from None
