"""Answers as HTML and as JSON."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from pydantic_core import to_json
from starlette.responses import HTMLResponse, Response

from umlatlas.indexer.words import MAX_QUERY_LENGTH
from umlatlas.web import limits, wording
from umlatlas.web.asking import Search
from umlatlas.web.visit import Visit

STATIC = Path(__file__).parent / "static"

_TEMPLATES = Environment(
    loader=PackageLoader("umlatlas.web"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters |= wording.FILTERS
_TEMPLATES.tests |= wording.TESTS
_TEMPLATES.globals |= {"limits": limits, "longest_query": MAX_QUERY_LENGTH, "asked": Search(), "json_url": None}


def page(visit: Visit, template: str, status: int = 200, **context: Any) -> Response:
    return HTMLResponse(_TEMPLATES.get_template(template).render(visit=visit, status=status, **context), status)


def json_response(record: object, status: int = 200) -> Response:
    """The same as `dataclasses.asdict` would give, without its copies."""
    return Response(to_json(record), status, media_type="application/json")


def download(name: str) -> dict[str, str]:
    return {"Content-Disposition": f"attachment; filename*=UTF-8''{quote(name, safe='')}"}
