"""Every view as JSON. `response_model` only describes: answers are written without being validated again."""

from typing import Annotated

from fastapi import APIRouter, Body, File, Query, Response

from umlatlas.records import Diagram, Health, ImageId, Removed, Results
from umlatlas.web import answers, limits
from umlatlas.web.asking import ApiSearch
from umlatlas.web.problems import ANY_ERROR
from umlatlas.web.rendering import json_response
from umlatlas.web.visit import Owning, Visiting

DESCRIPTION = (
    "Every page of this atlas is also JSON. A filter may be repeated, and then matches any of its values. "
    "Away from the server's own computer, send `Authorization: Bearer TOKEN` for the owner's view; without it the "
    "atlas is read-only, hides private repositories and local folders, and answers "
    f"{limits.REQUESTS_A_MINUTE} requests a minute."
)

router = APIRouter(responses=ANY_ERROR)


@router.get("/api/search", response_model=Results)
def search(visit: Visiting, asked: Annotated[ApiSearch, Query()]) -> Response:
    """Diagrams by their words, by filters or by likeness, best first, with counts for each filter."""
    return json_response(answers.search(visit, asked, asked.facets))


@router.post("/api/search", response_model=Results)
def search_by_picture(
    visit: Visiting,
    asked: Annotated[ApiSearch, Query()],
    image: Annotated[bytes, File(description=f"A picture of at most {limits.UPLOAD_MB} MB.")],
) -> Response:
    """Diagrams that look like the picture, which is not stored. Takes the same query as `GET`."""
    return json_response(answers.search(visit, asked, asked.facets, image))


@router.get("/api/diagrams/{id}", response_model=answers.Details)
def one_diagram(visit: Visiting, id: str) -> Response:
    """A diagram with its text, sightings and model, its revisions and similar diagrams. An id's start is enough."""
    return json_response(answers.details(visit, visit.atlas.models.get(id, visit.public)))


@router.put("/api/diagrams/{id}/type", response_model=Diagram)
def change_the_type(
    visit: Owning, id: str, type: Annotated[str, Body(embed=True, max_length=100, description="The right type.")]
) -> Response:
    """A person's label, which beats any model's from now on. For the owner only."""
    return json_response(visit.atlas.label(id, type))


@router.delete("/api/diagrams/{id}", response_model=Removed)
def remove(visit: Owning, id: str) -> Response:
    """Delete a picture with its copies, labels and model, and keep it out of later crawls. For the owner only."""
    return json_response(visit.atlas.remove(ImageId(visit.atlas.show(id).id)))


@router.get("/api/overview", response_model=answers.Overview)
def overview(visit: Visiting) -> Response:
    """Counts by type, source and licence, and the latest crawls."""
    return json_response(answers.overview(visit))


@router.get("/health", response_model=Health)
def health(visit: Visiting) -> Response:
    """The last good crawl, and how many diagrams wait for OCR and for the index (null while that is down)."""
    return json_response(answers.health(visit))
