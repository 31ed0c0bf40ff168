"""From pixels to a class or goal model: clean, detect, read, trace, compose."""

VERSION = 1
"""Raised when stored models are worth reading again."""
