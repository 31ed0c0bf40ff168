"""The class model in a PlantUML source."""

from umlatlas.notation.model import ClassModel
from umlatlas.reader.plantuml.script import script_lines
from umlatlas.reader.sources.plantuml.diagram import compose
from umlatlas.reader.sources.plantuml.statements import NotUnderstood, Script

__all__ = ["plantuml_model"]


def plantuml_model(source: str) -> ClassModel | None:
    """None unless every line is understood, which also keeps out the other types of diagram."""
    try:
        return compose(Script(script_lines(source)))
    except NotUnderstood:
        return None
