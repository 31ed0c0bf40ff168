import os
import socket

import pytest
from hypothesis import settings

from tests.cluster import cluster  # noqa: F401
from tests.github import GitHub
from tests.harvest import curated, harvest, offline_hub  # noqa: F401
from tests.servers import Site
from tests.support import EXAMPLES
from umlatlas import Atlas

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"cluster", "elasticsearch_url"} & set(item.fixturenames) or "elasticsearch" in item.name:
            item.add_marker("servers")


@pytest.fixture(autouse=True, scope="session")
def no_outside_settings(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch, socket.socket() as deaf:
        for name in [name for name in os.environ if name.startswith(("UMLATLAS_", "GITHUB_TOKEN"))]:
            patch.delenv(name)
        deaf.bind(("127.0.0.1", 0))  # so that a test which forgets the stand-in cannot reach GitHub
        patch.setenv("UMLATLAS_GITHUB_API_URL", f"http://127.0.0.1:{deaf.getsockname()[1]}/api/v3")
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("no_proxy", "127.0.0.1,localhost")
        yield


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def atlas(tmp_path):
    with Atlas(tmp_path / "atlas") as opened:
        yield opened


@pytest.fixture(scope="session")
def examples_atlas(tmp_path_factory, no_outside_settings):
    """Shared, so only for tests that do not change it."""
    with Atlas(tmp_path_factory.mktemp("examples")) as opened:
        opened.crawl(EXAMPLES)
        yield opened


@pytest.fixture
def serve():
    sites = []

    def started(routes, tls=None):
        sites.append(Site(routes, tls))
        return sites[-1]

    yield started
    for site in sites:
        site.close()


@pytest.fixture
def github(tmp_path, monkeypatch):
    (tmp_path / "host").mkdir()
    host = GitHub(tmp_path / "host")
    monkeypatch.setenv("UMLATLAS_GITHUB_API_URL", f"{host.url}/api/v3")
    yield host
    host.close()


@pytest.fixture
def github_com(monkeypatch):
    """The default address, for tests that only read the names of sources."""
    monkeypatch.delenv("UMLATLAS_GITHUB_API_URL")
