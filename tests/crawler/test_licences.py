import pytest

from tests.support import ROOT
from umlatlas.crawler.licences import licence_of

MIT = (ROOT / "LICENSE").read_text()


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
        ("All rights reserved.", "NOASSERTION"),
    ],
)
def test_a_licence_is_named_only_where_nothing_is_added_to_it(text, name):
    assert licence_of(text.encode()) == name
