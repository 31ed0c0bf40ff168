"""What a route knows about its request."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from starlette.exceptions import HTTPException

from umlatlas.atlas import Atlas
from umlatlas.web.access import Access
from umlatlas.web.uploads import Uploads

FOR_THE_OWNER = "Only the atlas's owner may do this. Sign in at /sign-in, or send `Authorization: Bearer TOKEN`."


@dataclass
class Visit:
    request: Request
    atlas: Atlas
    access: Access
    uploads: Uploads
    public: bool = True


async def visit_of(request: Request) -> Visit:
    """A coroutine, since FastAPI would give a plain function a thread."""
    visit: Visit = request.scope["visit"]
    return visit


Visiting = Annotated[Visit, Depends(visit_of)]


async def owners_visit(visit: Visiting) -> Visit:
    if visit.public:
        raise HTTPException(403, FOR_THE_OWNER)
    return visit


Owning = Annotated[Visit, Depends(owners_visit)]
