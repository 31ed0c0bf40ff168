import pytest

from tests.support import CLASSES, ROOT, SEQUENCE, USE_CASES, csv_rows, id_of
from umlatlas.crawler.licences import licence_of

MIT = (ROOT / "LICENSE").read_text()
APACHE = 'Licensed under the Apache License, Version 2.0 (the "License"); see the limitations under the License.'
GPL = "GNU GENERAL PUBLIC LICENSE Version 3"
NO_DERIVATIVES = "Attribution-NonCommercial-NoDerivatives 4.0 International"


@pytest.mark.parametrize(
    ("text", "name"),
    [
        (MIT, "MIT"),
        (MIT.upper().replace("\n", "\r\n> "), "MIT"),
        (f"{MIT}\nFor non-commercial use only.", "NOASSERTION"),
        (f"{MIT}\n{'The pictures have other terms. ' * 20}", "NOASSERTION"),
        (
            "GNU LESSER GENERAL PUBLIC LICENSE\nVersion 3. It adds to the GNU General Public License version 3",
            "LGPL-3.0",
        ),
        ("Attribution-NonCommercial-ShareAlike 4.0 International", "CC-BY-NC-SA-4.0"),
        (f"{MIT}\nThe images are NOT covered.", "NOASSERTION"),
        (f"{MIT}\nAsk me first.", "NOASSERTION"),
        (f"Drawings: CC BY-NC-ND 4.0\n{MIT}", "NOASSERTION"),
        (f"For the code only:\n{MIT}", "NOASSERTION"),
        ("All rights reserved.", None),
    ],
)
def test_a_licence_is_named_only_where_nothing_is_added_to_it(text, name):
    assert licence_of(text.encode()) == name


def test_the_nearest_files_at_the_pictures_own_commit_decide(github, atlas):
    assert atlas.settings.github_url == github.url
    github.commit("ada/shop", {"LICENSE": GPL.encode(), "old.png": USE_CASES})
    github.commit("ben/shop", {"stated.png": USE_CASES})
    atlas.crawl("ada/shop", "ben/shop", text=False)
    github.commit("ben/shop", {"stated.png": None, "LICENSE": MIT.encode()})
    texts = {
        "LICENSE": MIT,
        "gpl/COPYING": GPL,
        "gpl/dual/LICENSE-MIT": MIT,
        "gpl/dual/LICENSE-APACHE": APACHE,
        "mixed/LICENSE": MIT,
        "mixed/LICENSE-docs": NO_DERIVATIVES,
        "own/licence.txt": "Mine.",
        "code/license.py": "pass",
    }
    pictures = dict.fromkeys(("gpl/deep/a.png", "mixed/a.png", "own/a.png"), SEQUENCE)
    pictures |= {"gpl/dual/a.png": CLASSES, "code/a.png": CLASSES, "old.png": None}
    github.commit("ada/shop", {name: text.encode() for name, text in texts.items()} | pictures)
    for name in ("ada/shop", "ben/shop"):
        github.add(name, license="MIT")
    atlas.crawl("ada/shop", "ben/shop", text=False)

    assert {seen.path: seen.licence for hit in atlas.search().hits for seen in hit.sightings} == {
        "old.png": "GPL-3.0",
        "stated.png": None,
        "gpl/deep/a.png": "GPL-3.0",
        "gpl/dual/a.png": "Apache-2.0",
        "mixed/a.png": "NOASSERTION",
        "own/a.png": "NOASSERTION",
        "code/a.png": "MIT",
    }
    assert atlas.search(licence="permissive").total == atlas.export("out", licence="permissive").exported == 1
    assert [row["sha256"] for row in csv_rows("out/manifest.csv")] == [id_of(CLASSES)]
