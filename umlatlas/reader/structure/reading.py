"""An image file's model: from the source that it embeds, or else from its pixels."""

from dataclasses import replace

import numpy as np

from umlatlas.imaging.formats import format_of
from umlatlas.imaging.picture import decode
from umlatlas.notation.extraction import NOTATIONS, Extraction
from umlatlas.notation.model import ClassModel, GoalModel, Model
from umlatlas.reader.drawing import legible_drawing
from umlatlas.reader.sources import model_from_source
from umlatlas.reader.structure.classes import compose_classes
from umlatlas.reader.structure.goals import compose_goals
from umlatlas.reader.structure.overlay import overlay
from umlatlas.reader.structure.sketch import Sketch, see
from umlatlas.reader.text import read_text
from umlatlas.records import Verdict

_WORTH_A_LOOK = 0.01


def read_model(data: bytes, verdict: Verdict, with_text: bool, with_overlay: bool) -> Extraction:
    # The sources of some tools give no positions, so an overlay is of what the pixels say.
    found = _read(data, verdict, may_use_source=not with_overlay)
    if found.model:
        return replace(found, overlay=overlay(data, found.model)) if with_overlay else found
    return replace(found, text=read_text(data).text) if with_text else found


def _read(data: bytes, verdict: Verdict, may_use_source: bool) -> Extraction:
    """Where the classifier only half suspects a notation, what is read must itself bear that out."""
    notation = max(NOTATIONS, key=lambda name: verdict.probabilities.get(name, 0))
    notation = verdict.type if verdict.type in NOTATIONS else notation
    if verdict.type != notation and verdict.probabilities.get(notation, 0) < _WORTH_A_LOOK:
        return Extraction(verdict.type, None)
    if may_use_source and notation == "class" and (model := model_from_source(data, format_of(data))):
        found = Extraction(notation, model, "source")
    else:
        found = Extraction(notation, _composed(_sketch(data), notation))
    is_accepted = verdict.type == notation or (found.model and _is_unmistakable(found.model))
    return found if is_accepted else Extraction(verdict.type, None)


def _sketch(data: bytes) -> Sketch:
    picture = decode(data, "RGB")
    grey = legible_drawing(data) if picture.format == "svg" else np.asarray(picture.pixels.convert("L"))
    return see(grey, picture)


def _composed(sketch: Sketch, notation: str) -> Model | None:
    if notation == "class":
        classes = compose_classes(sketch)
        return classes if classes.classes else None
    goals = compose_goals(sketch)
    return goals if goals.actors or goals.elements else None


def _is_unmistakable(model: Model) -> bool:
    return _has_the_marks_of_classes(model) if isinstance(model, ClassModel) else _has_the_marks_of_istar(model)


def _has_the_marks_of_classes(model: ClassModel) -> bool:
    """Tables, objects and blocks are boxes too, but have no operations, inheritance or multiplicities."""
    with_operations = sum(bool(each.operations) for each in model.classes)
    marked = sum(
        each.kind not in ("association", "dependency") or bool(each.source_multiplicity or each.target_multiplicity)
        for each in model.relations
    )
    return with_operations >= max(len(model.classes) / 3, 2) or marked >= max(len(model.relations) / 2, 2)


def _has_the_marks_of_istar(model: GoalModel) -> bool:
    kinds = {element.kind for element in model.elements}
    sure = sum(link.kind in ("dependency", "and") and link.confidence > 0.6 for link in model.links)
    return len(kinds) > 1 and bool(kinds & {"task", "quality"}) and sure >= max(len(model.links) / 4, 2)
