"""An image file's model: from the source that it embeds, or else from its pixels."""

from dataclasses import replace

import numpy as np

from umlatlas.imaging.formats import format_of
from umlatlas.imaging.picture import Picture, decode
from umlatlas.notation.correcting import has_positions
from umlatlas.notation.extraction import NOTATIONS, Extraction
from umlatlas.notation.model import GoalModel, Model
from umlatlas.reader.drawing import legible_drawing
from umlatlas.reader.sources import model_from_source
from umlatlas.reader.structure.classes import compose_classes
from umlatlas.reader.structure.cleaning import is_photograph
from umlatlas.reader.structure.goals import compose_goals
from umlatlas.reader.structure.overlay import overlay
from umlatlas.reader.structure.sketch import Sketch, see
from umlatlas.reader.text import read_text
from umlatlas.records import Verdict

_WORTH_A_LOOK, _CLOSE = 0.02, 0.1
_LIKE_CLASSES = "er", "object", "profile"


def read_model(
    data: bytes, verdict: Verdict, with_text: bool, with_overlay: bool, decoded: Picture | None = None
) -> Extraction:
    """`decoded` is the picture in RGB, if the caller has it already."""
    written = model_from_source(data, format_of(data)) if verdict.type == "class" else None
    if written and not with_overlay:
        return Extraction("class", written, "source")
    picture = decoded or decode(data, "RGB")
    found = Extraction("class", written, "source") if written else _from_pixels(data, picture, verdict)
    if not found.model:
        return replace(found, text=read_text(data).text) if with_text else found
    if not with_overlay:
        return found
    placed = _from_pixels(data, picture, verdict).model if written and not has_positions(written) else found.model
    return replace(found, overlay=overlay(data, placed or found.model))


def _from_pixels(data: bytes, picture: Picture, verdict: Verdict) -> Extraction:
    """Where the classifier only half suspects a notation, what is read must itself bear that out."""
    grey = legible_drawing(data) if picture.format == "svg" else np.asarray(picture.pixels.convert("L"))
    if verdict.type in NOTATIONS:
        return Extraction(verdict.type, _composed(see(grey, picture), verdict.type))
    is_draft = is_photograph(grey)  # the classifier has seen few of these, and no iStar among them
    suspected = [name for name in NOTATIONS if is_draft or verdict.probabilities.get(name, 0) >= _WORTH_A_LOOK]
    sketch = see(grey, picture) if suspected else None
    for notation in reversed(suspected):
        if sketch and (model := _composed(sketch, notation)) and _is_borne_out(model, verdict, is_draft):
            return Extraction(notation, model)
    return Extraction(verdict.type, None)


def _composed(sketch: Sketch, notation: str) -> Model | None:
    if notation == "class":
        classes = compose_classes(sketch)
        return classes if classes.classes else None
    goals = compose_goals(sketch)
    return goals if goals.actors or goals.elements else None


def _is_borne_out(model: Model, verdict: Verdict, is_draft: bool) -> bool:
    """Tables, objects and profiles have boxes and multiplicities too, but only classes have operations."""
    if isinstance(model, GoalModel):
        return _has_the_marks_of_istar(model)
    if sum(bool(each.operations) for each in model.classes) >= max(len(model.classes) / 3, 2):
        return True
    marked = sum(
        each.kind not in ("association", "dependency") or bool(each.source_multiplicity or each.target_multiplicity)
        for each in model.relations
    )
    is_close = is_draft or verdict.probabilities.get("class", 0) >= _CLOSE
    return is_close and verdict.type not in _LIKE_CLASSES and marked >= max(len(model.relations) / 3, 2)


def _has_the_marks_of_istar(model: GoalModel) -> bool:
    """No other notation has its D or its bar."""
    kinds = {actor.kind for actor in model.actors} | {element.kind for element in model.elements}
    sure = sum(link.kind in ("dependency", "and") and link.confidence > 0.65 for link in model.links)
    return len(kinds) > 1 and sure >= max(len(model.links) / 5, 2)
