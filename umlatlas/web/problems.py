"""Any error as an answer: a page for people, one shape of JSON for programs."""

import logging
import re
from dataclasses import dataclass
from typing import Any

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from umlatlas.errors import AGAIN, AtlasError, IndexUnavailable, NotFound, NothingToExport, UnreadableImage, UsageError
from umlatlas.web.answers import has_atlas
from umlatlas.web.asking import Search
from umlatlas.web.rendering import json_response, page
from umlatlas.web.visit import Visit

_FOR_PROGRAMS = ("/api/", "/health", "/openapi.json")
_PATH_OR_URL = re.compile(r"/[^\s/]+/|:\\|://")
_LONGEST_MESSAGE = 1000
_KINDS = {
    400: ("bad_request", "That request has a fault"),
    401: ("bad_token", "Not signed in"),
    403: ("forbidden", "That is not allowed"),
    404: ("not_found", "Nothing is here"),
    405: ("bad_method", "That request has a fault"),
    408: ("too_slow", "That took too long"),
    410: ("expired", "This search has expired"),
    413: ("too_large", "That is too large"),
    414: ("too_large", "That address is too long"),
    429: ("too_many_requests", "One moment, please"),
    500: ("failed", "Something went wrong"),
    503: ("unavailable", "The atlas cannot do that now"),
}


@dataclass(frozen=True)
class Problem:
    status: int
    code: str
    message: str


@dataclass(frozen=True)
class Error:
    error: Problem


Responses = dict[int | str, dict[str, Any]]
ANY_ERROR: Responses = {"default": {"model": Error, "description": "Any error."}}
ERROR_PAGE: Responses = {"default": {"description": "An error page."}}


def answer_error(request: Request, error: Exception) -> Response:
    visit: Visit = request.scope["visit"]
    for_program = request.scope["path"].startswith(_FOR_PROGRAMS)
    if isinstance(error, UsageError) and not has_atlas(visit):
        if not for_program:
            return page(visit, "empty.html", unindexed=0)
        problem = Problem(503, "no_atlas", "There is no atlas yet. Make one with `umlatlas crawl SOURCE`.")
        return json_response(Error(problem), 503)
    status, message = _explained(error, visit.public)
    if len(message) > _LONGEST_MESSAGE:  # it quotes what was sent
        message = f"{message[: _LONGEST_MESSAGE // 2]}…{message[-_LONGEST_MESSAGE // 2 :]}"
    code, heading = _KINDS.get(status, _KINDS[500])
    if for_program:
        response = json_response(Error(Problem(status, code, message)), status)
    else:
        typed = Search(q=request.query_params.get("q", ""))  # so that it can be corrected in the search box
        response = page(visit, "problem.html", status, heading=heading, message=message, asked=typed)
    if isinstance(error, HTTPException):
        response.headers.update(error.headers or {})
    return response


def _explained(error: Exception, public: bool) -> tuple[int, str]:
    """The public is told nothing that names the server's files, or that tells a hidden diagram from none."""
    match error:
        case HTTPException(status_code=404):
            return 404, "There is no such page. /docs lists the addresses of the API."
        case HTTPException(status_code=405):
            return 405, "This address does not take that method. /docs lists those that it does."
        case HTTPException():
            return error.status_code, error.detail
        case RequestValidationError():
            return 400, " ".join(map(_about_a_field, error.errors()[:5]))
        case NotFound():
            return 404, "This atlas has no such diagram." if public else str(error)
        case UsageError() | NothingToExport():
            is_telling = public and _PATH_OR_URL.search(str(error))
            return 400, "The request cannot be answered. Check its parameters." if is_telling else str(error)
        case IndexUnavailable():
            return 503, "The search index cannot be reached. Try again soon." if public else str(error)
        case AtlasError():
            message = str(error).replace(AGAIN, "try again.")
            if isinstance(error, UnreadableImage):
                message = f"The stored file cannot be read: {message}. `umlatlas check` says whether it is damaged."
            logging.getLogger("uvicorn.error").error("%s", message)
            return 503, "Try again later, or tell its owner. The server's log has the cause." if public else message
    return 500, "The server failed. Its log has the cause; please report that as a bug."


def _about_a_field(fault: dict[str, Any]) -> str:
    name = [part for part in fault["loc"] if isinstance(part, str)][-1]
    if fault["type"] == "extra_forbidden":
        return f"There is no parameter {name}. /docs lists them."
    return f"{name}: {fault['msg']}."
