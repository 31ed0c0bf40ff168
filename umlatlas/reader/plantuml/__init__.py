"""The words that a PlantUML source shows."""

from umlatlas.reader.plantuml.script import plantuml_text

__all__ = ["plantuml_text"]
