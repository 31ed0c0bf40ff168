import os
import uuid
from contextlib import closing

import pytest
from elasticsearch import Elasticsearch

from tests.cluster import NOT_UP
from tests.services.elasticsearch import shared_node
from umlatlas.indexer.elasticsearch import ElasticsearchIndex
from umlatlas.indexer.embedded import EmbeddedIndex
from umlatlas.settings import load_settings


@pytest.fixture(scope="session")
def elasticsearch_url():
    if not (url := shared_node().url()):
        (pytest.fail if os.environ.get("REQUIRE_SERVICES") else pytest.skip)(NOT_UP)
    return url


@pytest.fixture(scope="session")
def elasticsearch_client(elasticsearch_url):
    with Elasticsearch(elasticsearch_url, request_timeout=60) as client:
        yield client


@pytest.fixture
def elasticsearch_settings(elasticsearch_url, elasticsearch_client, monkeypatch):
    """Turns Elasticsearch on under a fresh alias, and afterwards deletes every index whose name starts with that."""
    alias = f"test-{uuid.uuid4().hex}"
    monkeypatch.setenv("UMLATLAS_ELASTICSEARCH_URL", elasticsearch_url)
    monkeypatch.setenv("UMLATLAS_ELASTICSEARCH_INDEX", alias)
    yield load_settings()
    for name in elasticsearch_client.indices.get_alias(index=f"{alias}*", expand_wildcards="open,closed"):
        elasticsearch_client.indices.delete(index=name)


@pytest.fixture(params=["embedded", "elasticsearch"])
def index(request, tmp_path):
    if request.param == "embedded":
        opened = EmbeddedIndex(tmp_path / "index")
    else:
        opened = ElasticsearchIndex(request.getfixturevalue("elasticsearch_settings"))
    with closing(opened):
        yield opened
