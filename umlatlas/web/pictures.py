"""A diagram's pixels. Pages show only pictures that were drawn again; crawled bytes leave only as a download."""

from fastapi import APIRouter, Response

from umlatlas.web.problems import ERROR_PAGE
from umlatlas.web.rendering import download
from umlatlas.web.visit import Visit, Visiting

_CACHED = {"Cache-Control": "private, max-age=86400"}
_SANDBOXED = {"Content-Security-Policy": "default-src 'none'; sandbox"}

router = APIRouter(prefix="/diagrams/{id}", default_response_class=Response, responses=ERROR_PAGE)


@router.get("/thumbnail.webp")
def thumbnail(visit: Visiting, id: str) -> Response:
    """At most 480 pixels a side."""
    return _webp(visit, id, 480)


@router.get("/picture.webp")
def picture(visit: Visiting, id: str) -> Response:
    """At most 2,400 pixels a side."""
    return _webp(visit, id, 2400)


@router.get("/original")
def original(visit: Visiting, id: str) -> Response:
    """The file as it was crawled, as a download."""
    diagram = visit.atlas.show(id, public=visit.public)
    headers = download(f"{diagram.id[:12]}.{diagram.format}") | _SANDBOXED
    return Response(visit.atlas.original(id, public=visit.public), 200, headers, "application/octet-stream")


def _webp(visit: Visit, id: str, side: int) -> Response:
    return Response(visit.atlas.picture(id, side, public=visit.public), 200, _CACHED, "image/webp")
