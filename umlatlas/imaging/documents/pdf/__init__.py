"""Embedded images, and figures drawn as vectors."""
