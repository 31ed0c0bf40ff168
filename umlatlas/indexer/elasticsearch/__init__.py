"""The search index of a shared or large atlas."""

from umlatlas.errors import need_extra

need_extra("elasticsearch", "elasticsearch")

from umlatlas.indexer.elasticsearch.index import ElasticsearchIndex  # noqa: E402

__all__ = ["ElasticsearchIndex"]
