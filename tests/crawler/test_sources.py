import pytest

from umlatlas.crawler.sources import parse_source
from umlatlas.errors import UsageError
from umlatlas.settings import load_settings


@pytest.mark.parametrize(
    ("typed", "kind", "location"),
    [
        ("ada/shop", "git", "https://github.com/ada/shop"),
        (" github.com/ada/shop/ ", "git", "https://github.com/ada/shop"),
        ("http://www.github.com/ada/shop.git", "git", "https://github.com/ada/shop"),
        ("https://github.com/ada/shop.js?tab=readme#top", "git", "https://github.com/ada/shop.js"),
        ("https://github.com/ada/shop/tree/main/docs", "git", "https://github.com/ada/shop"),
        ("git@github.com:ada/shop.git", "git", "git@github.com:ada/shop.git"),
        ("https://gitlab.com/ada/shop", "git", "https://gitlab.com/ada/shop.git"),
        ("https://ada:secret@example.org/shop.git", "git", "https://example.org/shop.git"),
        ("git+https://example.org/shop", "git", "https://example.org/shop"),
        ("ssh://git@example.org/shop", "git", "ssh://git@example.org/shop"),
        ("https://raw.githubusercontent.com/ada/shop/main/a.png", "git", "https://github.com/ada/shop"),
        ("https://api.github.com/repos/ada/shop", "git", "https://github.com/ada/shop"),
        ("https://github.com/ada/shop/wiki/Design", "git", "https://github.com/ada/shop.wiki.git"),
        ("github.com/Ada", "listing", "org:ada"),
        ("https://github.com/topics/uml", "listing", "search:topic:uml"),
        ("https://github.com/search?q=uml+language%3Ajava&type=repositories", "listing", "search:uml language:java"),
        ("search: see https://example.org", "listing", "search:see https://example.org"),
        ("https://github.com/user-attachments/assets/1a", "web", "https://github.com/user-attachments/assets/1a"),
        ("https://Example.org", "web", "https://example.org/"),
        ("www.example.org/docs/#part", "web", "https://www.example.org/docs/"),
    ],
)
@pytest.mark.usefixtures("github_com")
def test_what_a_source_names(typed, kind, location):
    source = parse_source(typed, load_settings())
    assert (source.kind, source.location) == (kind, location)


def test_a_folder_beats_a_repository_of_the_same_name(tmp_path):
    (tmp_path / "ada/shop").mkdir(parents=True)
    assert parse_source("ada/shop", load_settings()).kind == "folder"


@pytest.mark.parametrize(
    "typed",
    [
        "",
        "ftp://example.org",
        "http://",
        "http://example.org:port",
        "https://a:b@example.org",
        "github.com/a/b/issues",
        "org:",
        "all:x",
    ],
)
def test_what_cannot_be_crawled(typed):
    with pytest.raises(UsageError):
        parse_source(typed, load_settings())
