"""Crawl, deduplicate, classify, search and export UML diagrams."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from umlatlas.atlas import Atlas

__all__ = ["Atlas"]


def __getattr__(name: str) -> object:
    # Decoder processes import this package too, and need none of what Atlas imports.
    if name == "Atlas":
        from umlatlas.atlas import Atlas

        return Atlas
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
