"""Diagrams in words, for people who cannot see them."""

from umlatlas.notation.model import ClassModel, Model
from umlatlas.notation.prose.classes import describe_classes
from umlatlas.notation.prose.description import Description, Origin, Section
from umlatlas.notation.prose.goals import describe_goals
from umlatlas.notation.prose.unread import describe_unread
from umlatlas.notation.prose.written import describe_written

__all__ = ["Description", "Origin", "Section", "describe", "describe_unread", "describe_written"]


def describe(model: Model, origin: Origin = "picture") -> Description:
    return describe_classes(model, origin) if isinstance(model, ClassModel) else describe_goals(model, origin)
