"""What a check needs of a search back end. None of it changes the index."""

from typing import Protocol

from umlatlas.errors import AtlasError
from umlatlas.indexer.interface import Document, Position
from umlatlas.settings import Settings

Entry = tuple[str, int]
"""A diagram's id, and a hash of one of its documents that holds within this process."""


class DamagedIndex(AtlasError):
    pass


class Entries(Protocol):
    def position(self) -> Position: ...

    def verify(self) -> None:
        """Raises DamagedIndex, as any other method may."""

    def starting_with(self, prefix: str) -> tuple[Position, set[Entry]]:
        """The entries have taken in at least the changes up to that position."""

    def entry_for(self, document: Document) -> Entry: ...

    def close(self) -> None: ...


def open_entries(settings: Settings) -> Entries:
    if settings.elasticsearch_url:
        from umlatlas.indexer.elasticsearch.entries import ElasticsearchEntries

        return ElasticsearchEntries(settings)
    from umlatlas.indexer.embedded.entries import EmbeddedEntries

    return EmbeddedEntries(settings.data)
