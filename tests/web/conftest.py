import shutil
from contextlib import closing
from html import escape

import pytest

from tests.github import GitHub
from tests.support import CLASSES, SEQUENCE, USE_CASES, write_files
from tests.web.served import (
    NEWER_STATES,
    PAYMENTS,
    SCRIPT,
    SCRIPTED_SVG,
    STATES,
    Client,
    through_a_proxy,
)
from tests.web.stage import Copies, Stage
from umlatlas import Atlas

BROWSERS = ("chromium-headless-shell", "chromium", "google-chrome")  # the cheapest first


@pytest.fixture(scope="session")
def mixed(tmp_path_factory, no_outside_settings):
    """Of a public repository, a private one and a folder. Only SEQUENCE is in all three. Tests get a copy."""
    root = tmp_path_factory.mktemp("hush")
    host = GitHub(root / "host")
    readme = f"![Checkout {escape(SCRIPT)}](checkout.png)".encode()
    files = {"checkout.png": SEQUENCE, "kinds.svg": PAYMENTS, "states.png": STATES, "README.md": readme}
    host.commit("acme/shop", files | {f"{SCRIPT}.svg": SCRIPTED_SVG})
    host.add("acme/shop", license="MIT", language="Java")
    host.commit("acme/hush", {"hush-classes.png": CLASSES, "hush-copy.png": SEQUENCE})
    host.add("acme/hush", private=True)
    folder = write_files(root / "folder", {"hush-cases.png": USE_CASES, "hush-local.png": SEQUENCE})
    with Atlas(root / "atlas", github_api_url=f"{host.url}/api/v3", github_token=host.token, workers=1) as atlas:
        atlas.crawl("acme/shop", "acme/hush", folder)
        host.commit("acme/shop", {"states.png": NEWER_STATES})
        atlas.crawl("acme/shop")
        host.close()
        assert atlas.search().total == 7
    with closing(Copies(atlas, root / "copy")) as copies:
        yield copies


@pytest.fixture
def atlas(mixed):
    """The one that is served. A test may change it."""
    return mixed.unchanged()


@pytest.fixture(scope="session")
def stage():
    with closing(Stage()) as started:
        yield started


@pytest.fixture
def url(stage, atlas):
    with stage.showing(atlas) as address:
        yield address


@pytest.fixture
def owner(url):
    with Client(url) as client:
        yield client


@pytest.fixture
def visitor(url):
    with Client(url, through_a_proxy()) as client:
        yield client


@pytest.fixture(scope="module")
def chromium():
    """For one module only: Playwright keeps an event loop running in this thread, which other tests would meet."""
    if not (program := next(filter(None, map(shutil.which, BROWSERS)), None)):
        pytest.skip("needs Chromium")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=["--disable-gpu", "--disable-software-rasterizer"]
        )


@pytest.fixture
def page(chromium, url):
    """Fails the test if a script throws, the content security policy is broken, or anything is fetched from afar."""
    faults = []
    with chromium.new_context(base_url=url) as context:
        context.on("weberror", lambda error: faults.append(error.error))
        context.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        context.on("request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "data:")) or faults.append(sent))
        yield context.new_page()
    assert faults == []
