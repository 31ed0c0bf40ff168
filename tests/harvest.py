"""One crawl that the tests of curation share: four owners on GitHub, a site and a folder."""

import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.documents import pdf_with
from tests.github import GitHub
from tests.servers import Site
from tests.support import CHART, CLASSES, EXAMPLES, SEQUENCE, USE_CASES, annotated, scaled, write_files
from umlatlas import Atlas

VECTOR, ANIMATED, REFUND, STATES, SECRET, ON_A_SITE, LOCAL, FLOWCHART = (
    (EXAMPLES / name).read_bytes()
    for name in (
        "shop/payment-classes.svg",
        "library/return-book-activity.gif",
        "shop/refund-sequence.jpg",
        "shop/order-states.png",
        "shop/shop-deployment.png",
        "shop/shop-components.png",
        "shop/payment-timing.png",
        "shop/free-shipping-flowchart.png",
    )
)
REVISED, SMALL_SEQUENCE = annotated(CLASSES, "0..*"), scaled(SEQUENCE, 0.6)
KEPT = 11


@dataclass
class Harvest:
    atlas: Atlas
    host: GitHub
    site: Site
    folder: Path

    def another(self, data):
        return Atlas(data, github_api_url=self.atlas.settings.github_api_url, github_token=self.host.token, workers=1)


@pytest.fixture(scope="session")
def harvest(tmp_path_factory, no_outside_settings):
    """Only for tests that change neither the atlas nor its sources."""
    root = tmp_path_factory.mktemp("hush")
    host = GitHub(root / "host")
    host.commit("ada/shop", {"a.png": SEQUENCE, "=sum(1).png": CLASSES, "kinds.svg": VECTOR, "flow ü#.gif": ANIMATED})
    host.add("ada/shop", license="GPL-3.0", stargazers_count=50)
    host.commit("ben/shop", {"a.png": REFUND, "mine.png": REVISED, "small.png": SMALL_SEQUENCE, "chart.png": CHART})
    host.add("ben/shop", license="MIT")
    host.commit("cy/notes", {"a.png": STATES, "copy.png": CLASSES, "paper.pdf": pdf_with([[USE_CASES]])})
    host.commit("dee/hush", {"hush.png": SECRET})
    host.add("dee/hush", private=True, license="MIT")
    site = Site({"/": '<img src="parts.png" alt="Parts">', "/parts.png": ON_A_SITE})
    folder = write_files(root / "drawings", {"timing.png": LOCAL, "flow.png": FLOWCHART, "broken.png": "?"})
    with Atlas(root / "atlas", github_api_url=f"{host.url}/api/v3", github_token=host.token, workers=1) as atlas:
        atlas.crawl("ada/shop", "ben/shop", "cy/notes", "dee/hush", site.url, folder, text=False)
        assert atlas.stats().kept == KEPT
        yield Harvest(atlas, host, site, folder)
    host.close()
    site.close()


@pytest.fixture
def curated(harvest, tmp_path):
    """A copy of that atlas, to change."""
    shutil.copytree(harvest.atlas.settings.data, tmp_path / "atlas")
    with harvest.another(tmp_path / "atlas") as atlas:
        yield atlas


@pytest.fixture
def offline_hub(monkeypatch, tmp_path):
    """Hugging Face's `datasets`, which would otherwise report each load to its makers."""
    import datasets
    import huggingface_hub

    monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "datasets-cache")
    return datasets
