"""A diagram's model: its downloads, and for the owner, reading it and correcting it."""

import json
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, File, Form, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import FormData

from umlatlas.curation.names import rater_name
from umlatlas.errors import NoModel, NotFound, UsageError
from umlatlas.notation.correcting import from_file
from umlatlas.notation.extraction import Account, Stored, notation_of
from umlatlas.notation.json_form import as_json
from umlatlas.notation.model import Model
from umlatlas.notation.prose.written import as_draft
from umlatlas.notation.writing import format_named
from umlatlas.web import model_form
from umlatlas.web.model_form import TABLES, Rows
from umlatlas.web.problems import ANY_ERROR, ERROR_PAGE
from umlatlas.web.rendering import download, json_response, page
from umlatlas.web.texts import form_of
from umlatlas.web.visit import Owning, Visit, Visiting

api = APIRouter(prefix="/api/diagrams/{id}", responses=ANY_ERROR)
files = APIRouter(prefix="/diagrams/{id}", default_response_class=Response, responses=ERROR_PAGE)
pages = APIRouter(prefix="/diagrams/{id}", include_in_schema=False)

Rater = Annotated[str | None, Form()]


@api.get("/model", response_model=Account)
def stored_model(visit: Visiting, id: str) -> Response:
    """The model, if one has been read, and the description. Nothing is read by asking."""
    return json_response(visit.atlas.models.get(id, visit.public).account())


@api.post("/model", response_model=Account)
def read_the_model(visit: Owning, id: str) -> Response:
    """Read the model now, unless that has been done. For the owner only."""
    return json_response(visit.atlas.models.read(id).account())


@api.put("/correction", response_model=Account)
def correct(
    visit: Owning,
    id: str,
    model: Annotated[dict[str, Any] | None, Body(description="The right model, in the form that `GET` gives.")] = None,
    description: Annotated[str | None, Body(description="Or else the right words; first the alt text.")] = None,
    rater: Annotated[str | None, Body(description="Who corrects it; by default the server's login.")] = None,
) -> Response:
    """A person's correction, which beats any reading from now on. For the owner only."""
    if model is not None and description is None:
        return json_response(visit.atlas.models.correct(id, model, rater).account())
    if description is not None and model is None:
        return json_response(visit.atlas.models.describe(id, description, rater).account())
    raise UsageError("Give either `model` or `description`.")


@api.delete("/correction", response_model=Account)
def withdraw(visit: Owning, id: str) -> Response:
    """Go back to the machine's reading. For the owner only."""
    return json_response(visit.atlas.models.withdraw(id).account())


@files.get("/model/{format}")
def model_file(visit: Visiting, id: str, format: str) -> Response:
    """The stored model as a download, in one of its `formats`."""
    written, stored = format_named(format), visit.atlas.models.get(id, visit.public)
    try:
        return Response(stored.to(format), 200, download(stored.id[:12] + written.suffix), written.media_type)
    except NoModel:
        raise NotFound(f"{stored.id[:12]} has no model yet. Read one on the diagram's page.") from None


@files.get("/overlay.png")
def overlay(visit: Visiting, id: str) -> Response:
    """The stored model, drawn over the picture."""
    return Response(visit.atlas.models.overlay(id, visit.public), media_type="image/png")


@pages.post("/model")
def read_now(visit: Owning, id: str) -> Response:
    return _back_to(visit.atlas.models.read(id))


@pages.get("/correction")
def correction_form(visit: Owning, id: str) -> Response:
    return _form(visit, visit.atlas.models.get(id))


@pages.post("/correction")
def save_the_model(visit: Owning, id: str, form: Annotated[FormData, Depends(form_of)]) -> Response:
    basis, rater = from_file(str(form.get("basis", "")).encode()), str(form.get("rater", ""))
    rows = model_form.rows_in(form, tables := TABLES[notation_of(basis)])
    if "more" in form:
        return _form(visit, visit.atlas.models.get(id), rater, basis=basis, rows=rows, more=str(form["more"]))
    try:
        return _back_to(visit.atlas.models.correct(id, model_form.model_from(rows, tables, basis), rater))
    except UsageError as error:
        return _form(visit, visit.atlas.models.get(id), rater, error, basis=basis, rows=rows)


@pages.post("/correction/file")
def save_a_file(visit: Owning, id: str, file: Annotated[bytes, File()], rater: Rater = None) -> Response:
    try:
        return _back_to(visit.atlas.models.correct(id, file, rater))
    except UsageError as error:
        return _form(visit, visit.atlas.models.get(id), rater, error)


@pages.post("/correction/description")
def save_the_words(visit: Owning, id: str, text: Annotated[str, Form()] = "", rater: Rater = None) -> Response:
    try:
        return _back_to(visit.atlas.models.describe(id, text, rater))
    except UsageError as error:
        return _form(visit, visit.atlas.models.get(id), rater, error, text=text)


@pages.post("/correction/withdraw")
def withdraw_now(visit: Owning, id: str) -> Response:
    return _back_to(visit.atlas.models.withdraw(id))


def _back_to(stored: Stored) -> Response:
    return RedirectResponse(f"/diagrams/{stored.id}#{'model' if stored.model else 'description'}", 303)


def _form(
    visit: Visit,
    stored: Stored,
    rater: str | None = None,
    error: UsageError | None = None,
    *,
    basis: Model | None = None,
    rows: Rows | None = None,
    more: str = "",
    text: str = "",
) -> Response:
    """After an error, or for one more row, it comes back with all that was typed."""
    if not basis and stored.type in TABLES and not stored.written:
        basis = stored.model or model_form.empty_model(stored.type)
    tables = TABLES[notation_of(basis)] if basis else ()
    if basis and not rows:
        rows = {key: [*filled, {}] for key, filled in model_form.rows_of(basis, tables).items()}
    if rows and more in rows:
        rows[more].append({})
    return page(
        visit,
        "correction.html",
        400 if error else 200,
        diagram=visit.atlas.show(stored.id),
        stored=stored,
        basis=basis,
        basis_json=basis and json.dumps(as_json(basis)),
        tables=tables,
        rows=rows,
        more=more,
        text=text or stored.written or as_draft(stored.description),
        rater=rater or "",
        login=rater_name(None),
        error=error,
        json_url=f"/api/diagrams/{stored.id}/model",
    )
