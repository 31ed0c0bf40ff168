"""Small sources, with copies of one picture in several, and the atlases that commands start from.

Those that all groups share are made once, in the working folder.
"""

import os
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from random import Random

import sqlalchemy as sa

from faults.case import expect
from faults.jobs import Job
from faults.state import ATLAS
from tests.github import API, GitHub
from tests.made_up import MadeUp, fill, made_up_id
from tests.servers import GitHost, Site
from tests.support import CHART, CLASSES, EXAMPLES, SEQUENCE, USE_CASES, scaled, write_files
from umlatlas import Atlas
from umlatlas.catalog.tables import images
from umlatlas.labels import UML
from umlatlas.settings import load_settings

_STATES, _SMALL_SEQUENCE, _VECTOR, _ACTIVITY = (
    (EXAMPLES / "shop" / name).read_bytes()
    for name in ("payment-states.png", "checkout-sequence-small.png", "payment-classes.svg", "fulfilment-activity.png")
)
_MADE_UP = 600


@cache
def pictures() -> str:
    files = {"checkout.png": _SMALL_SEQUENCE, "order.png": CLASSES, "payment.svg": _VECTOR, "states.png": _STATES}
    return str(write_files(Path("pictures").resolve(), files | {"chart.png": CHART, "broken.png": CLASSES[:20]}))


def site(ending: ExitStack) -> Site:
    pages = {"/": '<img src="a.png" alt="Checkout"><a href="more.html">More</a>', "/more.html": '<img src="b.png">'}
    return ending.enter_context(closing(Site(pages | {"/a.png": SEQUENCE, "/b.png": USE_CASES})))


def git_host(folder: Path, ending: ExitStack) -> GitHost:
    (root := folder / "git").mkdir()
    host = ending.enter_context(closing(GitHost(root)))
    host.commit("plain", {"order.png": scaled(CLASSES, 0.7), "activity.png": _ACTIVITY})
    return host


def github(folder: Path, ending: ExitStack) -> tuple[GitHub, dict[str, str]]:
    """With the setting that leads to it. The user `ada` has two repositories."""
    host = ending.enter_context(closing(GitHub(folder / "github")))
    host.commit("ada/shop", {"README.md": b"![Checkout](a.png)", "a.png": SEQUENCE})
    host.commit("ada/till", {"a.png": scaled(SEQUENCE, 0.8), "b.png": _STATES})
    for name in ("ada/shop", "ada/till"):
        host.add(name, license="MIT")
    expect(load_settings(github_api_url=host.url + API).github_url == host.url, "owner/name misses the stand-in")
    return host, {"UMLATLAS_GITHUB_API_URL": host.url + API}


def crawl_of(*sources: str) -> list[str]:
    return ["crawl", *sources, "--no-text"]


@cache
def small_atlas() -> Path:
    """Of `pictures`, unread."""
    (job := Job(crawl_of(pictures()))).prepare(made := Path("small").resolve())
    job.run(made)
    return made


@cache
def large_atlas() -> Path:
    """With enough made-up diagrams beside the real ones for an export or an index to take a while."""
    dice, words = Random(0), ["order", "payment", *(f"word{number}" for number in range(5000))]
    diagrams = [
        MadeUp(dice.choice(UML), [f"owner{number % 50}/work"], text=" ".join(dice.choices(words, k=200)))
        for number in range(_MADE_UP)
    ]
    (made := Path("large").resolve()).mkdir()
    with Atlas(made / ATLAS) as atlas:
        fill(atlas, diagrams, revisions=[])
        with atlas.catalog.writing() as connection:
            for number in range(_MADE_UP):
                image_id, data = made_up_id(number), b"%d" % number
                connection.execute(sa.update(images).where(images.c.id == image_id).values(size=len(data)))
                write_files(Path(os.sep), {atlas.catalog.files.path(image_id, "png"): data})
    Job(crawl_of(pictures())).run(made)
    Job(["check", "--repair"]).run(made)  # derives what made-up rows leave out
    return made
