"""Text that no database or answer can hold is refused for all routes at once.

PostgreSQL takes no NUL, and UTF-8 has no way to write the half of a surrogate pair that JSON can spell.
"""

import json

from starlette.datastructures import FormData
from starlette.exceptions import HTTPException
from starlette.requests import Request

from umlatlas.notation.limits import MOST_PARTS
from umlatlas.web import limits
from umlatlas.web.bodies import is_json

_FIELDS_OF_A_MODEL = 4 * MOST_PARTS


async def check_texts(request: Request) -> None:
    fields = (
        *request.path_params.items(),
        *request.query_params.multi_items(),
        *(await form_of(request)).multi_items(),
    )
    for name, value in fields:
        if isinstance(value, str) and "\0" in value:
            raise HTTPException(400, f"{name} holds a NUL character. Leave it out.")
    if is_json(request) and await request.body():
        await _check_json(request)


async def form_of(request: Request) -> FormData:
    """Where a route declares its fields, FastAPI has parsed the form already, with lower limits."""
    return await request.form(max_files=0, max_fields=_FIELDS_OF_A_MODEL, max_part_size=limits.LARGEST_UPLOAD)


async def _check_json(request: Request) -> None:
    try:
        written = json.dumps(await request.json(), ensure_ascii=False, allow_nan=False).encode()
    except (ValueError, RecursionError):
        raise HTTPException(400, "Send JSON in UTF-8, with whole characters and finite numbers.") from None
    if rb"\u0000" in written.replace(rb"\\", b""):
        raise HTTPException(400, "The JSON holds a NUL character. Leave it out.")
