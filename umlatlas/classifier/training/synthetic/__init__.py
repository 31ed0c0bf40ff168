"""Seeded synthetic diagrams for training the classifier."""

from .generation import TOOLS, generate

__all__ = ["TOOLS", "generate"]
