"""The formats that a model can be written in."""

import json
from dataclasses import dataclass

from umlatlas.errors import UsageError
from umlatlas.notation.istar import as_istarml, as_pistar
from umlatlas.notation.json_form import as_json
from umlatlas.notation.model import ClassModel, GoalModel, Model
from umlatlas.notation.plantuml import as_plantuml
from umlatlas.notation.prose import Origin, describe
from umlatlas.notation.xmi import as_xmi


@dataclass(frozen=True)
class Format:
    suffix: str
    media_type: str
    holds: tuple[type, ...]


FORMATS = {
    "json": Format(".json", "application/json", (ClassModel, GoalModel)),
    "plantuml": Format(".puml", "text/plain; charset=utf-8", (ClassModel,)),
    "xmi": Format(".xmi", "application/xml", (ClassModel,)),
    "istarml": Format(".istarml", "application/xml", (GoalModel,)),
    "pistar": Format(".pistar.txt", "application/json", (GoalModel,)),
    "text": Format(".txt", "text/plain; charset=utf-8", (ClassModel, GoalModel)),
}


def format_named(name: str) -> Format:
    if name not in FORMATS:
        raise UsageError(f"There is no format called {name!r}. The formats are: {', '.join(FORMATS)}.")
    return FORMATS[name]


def formats_for(model: Model) -> list[str]:
    return [name for name, each in FORMATS.items() if isinstance(model, each.holds)]


def write(model: Model, format: str, origin: Origin = "picture") -> str:
    """The text of a file, to be saved as UTF-8. `origin` is for the prose, which says where it comes from."""
    if not isinstance(model, format_named(format).holds):
        noun = "A class diagram" if isinstance(model, ClassModel) else "An iStar model"
        raise UsageError(f"{noun} cannot be written as {format}. Its formats are: {', '.join(formats_for(model))}.")
    if format == "json":
        return json.dumps(as_json(model), indent=2, ensure_ascii=False) + "\n"
    if format == "text":
        return str(describe(model, origin))
    if isinstance(model, ClassModel):
        return as_plantuml(model) if format == "plantuml" else as_xmi(model)
    return as_istarml(model) if format == "istarml" else as_pistar(model)
