"""Any error as an answer: a page for people, one shape of JSON for programs."""

import logging
import re
from dataclasses import dataclass
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from umlatlas.errors import AtlasError, IndexUnavailable, NotFound, NothingToExport, UnreadableImage, UsageError
from umlatlas.web.answers import has_atlas
from umlatlas.web.rendering import json_response, page
from umlatlas.web.visit import Visit

_FOR_PROGRAMS = ("/api/", "/health", "/openapi.json")
_PATH_OR_URL = re.compile(r"/[^\s/]+/|:\\|://")
_KINDS = {
    400: ("bad_request", "That request has a fault"),
    401: ("bad_token", "Not signed in"),
    403: ("forbidden", "That is not allowed"),
    404: ("not_found", "Nothing is here"),
    405: ("bad_method", "That request has a fault"),
    410: ("expired", "This search has expired"),
    413: ("too_large", "That file is too large"),
    429: ("too_many_requests", "One moment, please"),
    500: ("failed", "Something went wrong"),
    503: ("unavailable", "Search is unavailable"),
}


@dataclass(frozen=True)
class Problem:
    status: int
    code: str
    message: str


@dataclass(frozen=True)
class Error:
    error: Problem


ANY_ERROR: dict[int | str, dict[str, Any]] = {"default": {"model": Error, "description": "Any error."}}


def answer_error(request: Request, error: Exception) -> Response:
    visit: Visit = request.scope["visit"]
    for_program = request.scope["path"].startswith(_FOR_PROGRAMS)
    if isinstance(error, UsageError) and not has_atlas(visit):
        if not for_program:
            return page(visit, "empty.html", unindexed=0)
        problem = Problem(503, "no_atlas", "There is no atlas yet. Make one with `umlatlas crawl SOURCE`.")
        return json_response(Error(problem), 503)
    status, message = _explained(error, visit.public)
    code, heading = _KINDS.get(status, _KINDS[500])
    if for_program:
        response = json_response(Error(Problem(status, code, message)), status)
    else:
        response = page(visit, "problem.html", status, heading=heading, message=message)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def _explained(error: Exception, public: bool) -> tuple[int, str]:
    """The public is told nothing that names the server's files, or that tells a hidden diagram from none."""
    match error:
        case HTTPException(status_code=404):
            return 404, "There is no such page."
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError():
            return 400, " ".join(f"{_field(each['loc'])}: {each['msg']}." for each in error.errors()[:5])
        case NotFound():
            return 404, "This atlas has no such diagram." if public else str(error)
        case UsageError() | UnreadableImage() | NothingToExport():
            return 400, "The request cannot be answered." if public and _PATH_OR_URL.search(str(error)) else str(error)
        case IndexUnavailable():
            return 503, "The search index cannot be reached. Try again soon." if public else str(error)
        case AtlasError():
            logging.getLogger("uvicorn.error").error("%s", error)
            if not public:
                return 500, str(error)
    return 500, "The server failed. Its log has the cause."


def _field(location: tuple[str | int, ...]) -> str:
    return [part for part in location if isinstance(part, str)][-1]
