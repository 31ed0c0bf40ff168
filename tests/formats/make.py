"""`python -m tests.formats.make`: a small atlas in this release's format, for every later release to open.

Run it when a release adds a migration, and commit the two new files. Those of earlier formats never change.
"""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import asdict
from pathlib import Path

from tests.documents import docx_with
from tests.github import GitHub
from tests.servers import Site
from tests.support import EXAMPLES, annotated, encoded, id_of, opened, write_files
from umlatlas import Atlas

HERE = Path(__file__).parent
CLASSES = (EXAMPLES / "shop/payment-classes.svg").read_bytes()
STATES = (EXAMPLES / "shop/payment-states.png").read_bytes()
PACKAGES = (EXAMPLES / "shop/shop-packages.svg").read_bytes()
USE_CASES = (EXAMPLES / "library/library-use-cases.svg").read_bytes()
CHART = (EXAMPLES / "shop/monthly-orders-chart.png").read_bytes()
ICON = (EXAMPLES / "branding/shop-icon.png").read_bytes()
SEARCHES = ("payment", "borrow", "class:Payment")


def account_of(atlas):
    """All that the atlas says of itself, as JSON. Where its files lie and how hits are scored may change."""
    diagrams = [atlas.show(each) for each in sorted(hit.id for hit in atlas.search(limit=100).hits)]
    collections = atlas.collections.all()
    account = {
        "stats": atlas.stats(),
        "diagrams": [{name: value for name, value in asdict(each).items() if name != "file"} for each in diagrams],
        "revisions": [[other.id for other in atlas.revisions(each.id)] for each in diagrams],
        "model": atlas.models.get(id_of(CLASSES)).as_json(),
        "description": atlas.models.get(id_of(PACKAGES)).description,
        "failures": list(atlas.failures()),
        "sources": list(atlas.sources()),
        "runs": atlas.runs(),
        "labels": atlas.review.sheet().splitlines(),
        "samples": atlas.review.samples(),
        "collections": collections,
        "members": [sorted(atlas.collections.ids(each.name)) for each in collections],
        "removals": atlas.removals.all(),
        "schedules": atlas.schedules.all(),
        "searches": [sorted(hit.id for hit in atlas.search(text).hits) for text in SEARCHES],
    }
    return json.loads(json.dumps(account, default=asdict))


def small(image):
    return encoded(image.quantize(16), optimize=True)


def fill(atlas, github, site, folder):
    revised, copy = small(opened(annotated(STATES, "second draft"))), small(opened(STATES))
    files = {"docs/classes.svg": CLASSES, "docs/states.png": STATES, "README.md": b"![The domain](docs/classes.svg)"}
    github.commit("shop/payments", files | {"docs/old-packages.svg": PACKAGES})
    github.add("shop/payments", license="MIT", language="Java", topics=["uml"], stargazers_count=3)
    atlas.crawl("shop/payments")
    github.commit("shop/payments", {"docs/old-packages.svg": None, "docs/draft.png": revised})
    report = docx_with([["Figure 1: A payment's states", copy]])
    write_files(folder, {"report.docx": report, "chart.png": CHART, "icon.png": ICON, "broken.png": b"no picture"})
    atlas.crawl("shop/payments", site.url, folder)
    atlas.read(models=True)
    atlas.remove(id_of(ICON), "asked for")
    atlas.review.sample("audit", size=3, seed=1)
    for rater in ("ada", "bo"):
        atlas.review.label({id_of(STATES): "state_machine"}, rater, vote=True)
    atlas.label(id_of(PACKAGES), "component", "ada")
    atlas.models.correct(id_of(CLASSES), atlas.models.get(id_of(CLASSES)).model, "ada")
    atlas.models.describe(id_of(PACKAGES), "The shop's packages.", "bo")
    atlas.collections.save("payments", "payment")
    atlas.collections.add("payments", id_of(USE_CASES))
    atlas.schedules.add("nightly", "0 3 * * *", "shop/payments", timezone="UTC")


def make():
    with tempfile.TemporaryDirectory(dir="/tmp") as scratch:  # its path goes into the atlas
        github, data = GitHub(Path(scratch, "host")), Path(scratch, "atlas")
        site = Site(
            {"/": '<img src="use-cases.svg" alt="Who borrows"><img src="gone.png">', "/use-cases.svg": USE_CASES}
        )
        with closing(github), closing(site), Atlas(data, github_api_url=f"{github.url}/api/v3", delay=0) as atlas:
            fill(atlas, github, site, Path(scratch, "folder"))
            account = account_of(atlas)
        with closing(sqlite3.connect(data / "catalog.sqlite", isolation_level=None)) as catalog:
            # What only an interrupted crawl leaves behind.
            catalog.execute("INSERT INTO uncompared (image_id) VALUES (?)", [id_of(STATES)])
            catalog.execute("INSERT INTO pauses (name, until) VALUES ('example.org', 1)")
            catalog.execute("VACUUM")
            (name,) = catalog.execute("SELECT version_num FROM alembic_version").fetchone()
        shutil.make_archive(HERE / name, "zip", data)
    (HERE / f"{name}.json").write_text(json.dumps(account, indent=1) + "\n")


if __name__ == "__main__":
    make()
