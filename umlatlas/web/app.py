"""The parts of the server, put together."""

from functools import cache
from importlib.metadata import version

from fastapi import Depends, FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from umlatlas.atlas import Atlas
from umlatlas.errors import AtlasError
from umlatlas.web import api, collecting, exporting, modelling, pages, pictures, reviewing, signing_in
from umlatlas.web.access import Access
from umlatlas.web.guard import Guard
from umlatlas.web.problems import answer_error
from umlatlas.web.rendering import STATIC
from umlatlas.web.texts import check_texts


def make_app(atlas: Atlas, on_loopback: bool) -> ASGIApp:
    return Guard(_routes(), atlas, Access(on_loopback, atlas.settings.web_token))


@cache
def _routes() -> FastAPI:
    # FastAPI's own documentation pages load their scripts from a CDN.
    app = FastAPI(
        title="umlatlas",
        version=version("umlatlas"),
        description=api.DESCRIPTION,
        docs_url=None,
        redoc_url=None,
        dependencies=[Depends(check_texts)],
    )
    routers = (
        api.router,
        modelling.api,
        pictures.router,
        modelling.files,
        reviewing.api,
        collecting.api,
        exporting.router,
    )
    for router in (*routers, pages.router, modelling.pages, reviewing.pages, collecting.pages, signing_in.router):
        app.include_router(router)
    app.mount("/static", StaticFiles(directory=STATIC))
    for kind in (AtlasError, HTTPException, RequestValidationError, Exception):
        app.add_exception_handler(kind, answer_error)
    return app
