"""Collections, as pages and as JSON. All of it is for the owner only."""

from dataclasses import dataclass
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Body, Form, Query, Response
from fastapi.responses import RedirectResponse

from umlatlas.records import Diagram, SavedCollection
from umlatlas.web import answers
from umlatlas.web.asking import PAGE_SIZE, ApiSearch, Offset, Search
from umlatlas.web.limits import MOST_HITS
from umlatlas.web.marking import Marker
from umlatlas.web.problems import ANY_ERROR
from umlatlas.web.rendering import json_response, page
from umlatlas.web.visit import Owning, Visit

api = APIRouter(prefix="/api/collections", responses=ANY_ERROR)
pages = APIRouter(prefix="/collections", include_in_schema=False)

_COVER = 4


@dataclass(frozen=True)
class Collections:
    collections: list[SavedCollection]


@dataclass(frozen=True)
class Collected:
    collection: SavedCollection
    total: int
    diagrams: list[Diagram]


def _collected(visit: Visit, name: str, limit: int, offset: int = 0) -> Collected:
    collections = visit.atlas.collections
    return Collected(collections.get(name), collections.size(name), list(collections.diagrams(name, limit, offset)))


def _saved(visit: Visit, name: str, asked: Search, replace: bool) -> SavedCollection:
    return visit.atlas.collections.save(
        name, asked.q, like=answers.example(visit, asked), replace=replace, **asked.filters()
    )


def _placed(visit: Visit, name: str, id: str, included: bool) -> SavedCollection:
    return (visit.atlas.collections.add if included else visit.atlas.collections.exclude)(name, id)


@api.get("", response_model=Collections)
def every_collection(visit: Owning) -> Response:
    """Collections are for the owner only."""
    return json_response(Collections(visit.atlas.collections.all()))


@api.get("/{name}", response_model=Collected)
def one_collection(
    visit: Owning, name: str, limit: Annotated[int, Query(ge=0, le=MOST_HITS)] = 20, offset: Offset = 0
) -> Response:
    """Its diagrams: those that were added, then those that its search finds."""
    return json_response(_collected(visit, name, limit, offset))


@api.put("/{name}", response_model=SavedCollection)
def save(visit: Owning, name: str, asked: Annotated[ApiSearch, Query()]) -> Response:
    """Save a search under this name, in place of any earlier one."""
    return json_response(_saved(visit, name, asked, replace=True))


@api.put("/{name}/{id}", response_model=SavedCollection)
def place(
    visit: Owning, name: str, id: str, included: Annotated[bool, Body(embed=True, description="Add, or else exclude.")]
) -> Response:
    """Add or exclude one diagram."""
    return json_response(_placed(visit, name, id, included))


@api.delete("/{name}", response_model=Collections)
def delete(visit: Owning, name: str) -> Response:
    """Forget a collection. Its diagrams stay in the atlas."""
    visit.atlas.collections.delete(name)
    return every_collection(visit)


@pages.get("")
def shelf(visit: Owning) -> Response:
    found = [_collected(visit, each.name, _COVER) for each in visit.atlas.collections.all()]
    return page(visit, "collections.html", shelf=found, json_url="/api/collections")


@pages.post("")
def save_from_form(visit: Owning, asked: Annotated[Search, Query()], name: Annotated[str, Form()]) -> Response:
    return _to_page(_saved(visit, name, asked, replace=False).name)


@pages.get("/{name}")
def collection(visit: Owning, name: str, offset: Offset = 0) -> Response:
    return page(
        visit,
        "collection.html",
        **vars(_collected(visit, name, PAGE_SIZE, offset)),
        excluded=list(visit.atlas.collections.excluded(name, 4 * PAGE_SIZE)),
        offset=offset,
        page_size=PAGE_SIZE,
        marker=Marker(""),
        json_url=f"/api/collections/{quote(name)}",
    )


@pages.post("/-/members")
def place_from_form(
    visit: Owning,
    name: Annotated[str, Form()],
    id: Annotated[str, Form()],
    action: Annotated[Literal["add", "exclude"], Form()],
    offset: Annotated[Offset, Form()] = 0,
) -> Response:
    return _to_page(_placed(visit, name, id, action == "add").name, offset)


@pages.post("/{name}/delete")
def delete_from_form(visit: Owning, name: str) -> Response:
    visit.atlas.collections.delete(name)
    return RedirectResponse("/collections", 303)


def _to_page(name: str, offset: int = 0) -> Response:
    return RedirectResponse(f"/collections/{quote(name)}{f'?offset={offset}' if offset else ''}", 303)
