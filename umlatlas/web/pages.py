"""Every view as a page."""

from typing import Annotated
from urllib.parse import urlencode

from fastapi import APIRouter, File, Form, Query, Request, Response
from fastapi.responses import RedirectResponse

from umlatlas.labels import NOT_UML, UML
from umlatlas.records import UNMODELLED, ImageId
from umlatlas.web import answers, filters, reference
from umlatlas.web.asking import Search
from umlatlas.web.marking import Marker
from umlatlas.web.rendering import page
from umlatlas.web.visit import Owning, Visit, Visiting

router = APIRouter(include_in_schema=False)


@router.get("/")
def search(visit: Visiting, asked: Annotated[Search, Query()]) -> Response:
    results = answers.search(visit, asked)
    if not results.total and not asked.pairs():
        return _empty(visit)
    return page(
        visit,
        "search.html",
        asked=asked,
        results=results,
        unmodelled=UNMODELLED.format(results.unmodelled),
        facets=filters.facets(asked, results.facets),
        chosen=filters.chosen(asked),
        marker=Marker(asked.q),
        query=urlencode(asked.pairs(limit=None)),
        json_url=f"/api/search?{urlencode(asked.pairs(offset=asked.offset, limit=asked.limit))}",
    )


@router.post("/uploads")
def upload(visit: Visiting, image: Annotated[bytes, File()]) -> Response:
    return RedirectResponse(f"/?upload={visit.uploads.add(image)}", 303)


@router.get("/diagrams/{id}")
def diagram(visit: Visiting, id: str, q: str = "", saved: bool = False) -> Response:
    details = answers.details(visit, stored := visit.atlas.models.get(id, visit.public))
    others = (*NOT_UML, *details.diagram.probabilities, *visit.atlas.settings.keep, details.diagram.type)
    return page(
        visit,
        "diagram.html",
        **vars(details),
        stored=stored,
        asked=Search(q=q),
        marker=Marker(q),
        types={"UML": UML, "Not UML": [name for name in dict.fromkeys(others) if name not in UML]},
        saved=saved,
        collections=[] if visit.public else [each.name for each in visit.atlas.collections.all() if not each.manifest],
        json_url=f"/api/diagrams/{details.diagram.id}",
    )


@router.post("/diagrams/{id}/type")
def change_the_type(visit: Owning, id: str, type: Annotated[str, Form(max_length=100)]) -> Response:
    return RedirectResponse(f"/diagrams/{visit.atlas.label(id, type).id}?saved=1#saved", 303)


@router.post("/diagrams/{id}/remove")
def remove(visit: Owning, id: str) -> Response:
    visit.atlas.remove(ImageId(visit.atlas.show(id).id))
    return RedirectResponse("/?removed=1", 303)


@router.get("/overview")
def overview(visit: Visiting) -> Response:
    found = answers.overview(visit)
    if found.diagrams == 0 and not found.runs:
        return _empty(visit)
    return page(visit, "overview.html", **vars(found), json_url="/api/overview")


@router.get("/docs")
def api_reference(visit: Visiting, request: Request) -> Response:
    schema = request.app.openapi()
    return page(
        visit,
        "docs.html",
        description=schema["info"]["description"],
        operations=reference.operations(schema),
        records=reference.records(schema),
        json_url="/openapi.json",
    )


def _empty(visit: Visit) -> Response:
    return page(visit, "empty.html", unindexed=visit.atlas.health().unindexed)
