"""How a document is laid out in the index. docs/elasticsearch.md describes the fields."""

from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any

from umlatlas.classifier.descriptor_format import DIMENSIONS
from umlatlas.indexer.interface import FACETS, FIELDS, ROLES, Document

LAYOUT = f"3/{DIMENSIONS}"
"""Raise the number when the mapping or the splitting of words changes: another layout counts as empty."""

_LONGEST_KEYWORD = 8191  # Lucene refuses terms over 32,766 bytes, and a character takes up to four

# One shard keeps facet counts exact and scores comparable.
# Under the usual BM25, a word repeated in a small diagram beats a class's name in a large one.
SETTINGS = {"number_of_shards": 1, "similarity": {"default": {"type": "BM25", "k1": 0.5, "b": 0.5}}}

MAPPING: dict[str, Any] = {
    "dynamic": "strict",
    "_source": {"excludes": ["vector"]},
    "properties": {
        "id": {"type": "keyword"},
        "audience": {"type": "keyword"},
        "confidence": {"type": "double"},
        "first_seen": {"type": "date"},
        "words": {"properties": {name: {"type": "text", "analyzer": "whitespace"} for name in FIELDS}},
        **{
            name: {"type": "keyword", "eager_global_ordinals": True, "ignore_above": _LONGEST_KEYWORD}
            for name in FACETS
        },
        **{role: {"type": "keyword"} for role in ROLES},
        "classes": {"type": "integer"},
        "vector": {
            "type": "dense_vector",
            "element_type": "byte",
            "dims": DIMENSIONS,
            "similarity": "cosine",
            "index_options": {"type": "hnsw", "m": 16, "ef_construction": 100},
        },
    },
}


def key_of(document: Document) -> str:
    return _public_key(document.id) if document.audience == "public" else document.id


def possible_keys(ids: Iterable[str]) -> list[str]:
    return [key for each in ids for key in (each, _public_key(each))]


def source_of(document: Document) -> dict[str, Any]:
    return {
        "id": document.id,
        "audience": document.audience,
        "confidence": document.confidence,
        "first_seen": datetime.fromtimestamp(document.first_seen, UTC).isoformat(),
        "words": {name: " ".join(words) for name, words in document.words.items()},
        **document.facets,
        **({**document.structure.names, "classes": document.structure.classes} if document.structure else {}),
        # The server refuses a vector of zeros, which has no cosine.
        **({"vector": encoded(document.vector)} if document.vector and any(document.vector) else {}),
    }


def encoded(vector: bytes) -> str:
    """Zeros at the end change no cosine."""
    return vector.ljust(DIMENSIONS, b"\0").hex()


def _public_key(diagram: str) -> str:
    return f"{diagram}-public"
