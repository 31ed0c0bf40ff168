"""The embedded index, in one SQLite file. FTS5 says where a phrase is; numpy filters, scores and counts."""

from umlatlas.indexer.embedded.index import EmbeddedIndex

__all__ = ["EmbeddedIndex"]
