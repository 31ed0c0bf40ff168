"""Trading the token for a cookie. These are coroutines because `Access` belongs to the event loop."""

from typing import Annotated

from fastapi import APIRouter, Form, Response
from fastapi.responses import RedirectResponse
from starlette.exceptions import HTTPException

from umlatlas.web.access import COOKIE
from umlatlas.web.rendering import page
from umlatlas.web.visit import Visiting

router = APIRouter(include_in_schema=False)


@router.get("/sign-in")
async def sign_in_form(visit: Visiting) -> Response:
    return page(visit, "sign_in.html", refusal=None) if visit.public else RedirectResponse("/", 303)


@router.post("/sign-in")
async def sign_in(visit: Visiting, token: Annotated[str, Form()]) -> Response:
    try:
        session = visit.access.sign_in(visit.request, token)
    except HTTPException as refusal:
        return page(visit, "sign_in.html", refusal.status_code, refusal=refusal.detail)
    response = RedirectResponse("/", 303)
    response.set_cookie(COOKIE, session, httponly=True, samesite="lax", secure=visit.request.scope["scheme"] == "https")
    return response


@router.post("/sign-out")
async def sign_out(visit: Visiting) -> Response:
    visit.access.sign_out(visit.request)
    response = RedirectResponse("/", 303, {"Clear-Site-Data": '"cache"'})
    response.delete_cookie(COOKIE)
    return response
