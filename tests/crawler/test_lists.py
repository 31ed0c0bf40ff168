import pytest

from tests.support import CLASSES, SEQUENCE, USE_CASES, cli, write_files
from umlatlas.crawler.plan import job_for
from umlatlas.errors import UsageError
from umlatlas.settings import load_settings


def sources_in(tmp_path, text):
    (tmp_path / "list").write_bytes(text.encode())
    return [each.location for each in job_for(load_settings(), [], {"lists": "list"}).sources]


@pytest.mark.parametrize(
    "text",
    [
        "ada/shop\nbob/store\n",
        "\ufeff# mine\r\n\r\n  ada/shop  # the best\r\nADA/Shop\r\nhttps://github.com/bob/store/",
        "Repositories, May 2026\n- ada/shop\n- bob/store\n",
        '"ada/shop",\n"bob/store"\n',
        "repo\nada/shop\n\nrepo\nbob/store",
        "```\nada/shop\nbob/store\n```\n",
        "ada/shop,12\nbob/store,3\nTotal,15\n",
        "https://github.com/ada/shop,12\nhttps://github.com/bob/store,3\n",
        'Study of 2025/2026;;\n;;\nStars;Repository;Note\n12;ada/shop;"big; old"\n;;\n3;bob/store;n/a\n',
        "id\tfull_name\thomepage\n1\tada/shop\thttps://shop.example\n2\tbob/store\thttps://store.example\n",
        "Owner,Name,Created\nada,shop,1/2/2020\nbob,store,3/4/2021\n",
        'about,url\n"two\nlines",https://api.github.com/repos/ada/shop\nC/C++,https://api.github.com/repos/bob/store\n',
    ],
)
@pytest.mark.usefixtures("github_com")
def test_a_list_reads_the_same_however_it_is_kept(tmp_path, text):
    assert sources_in(tmp_path, text) == ["https://github.com/ada/shop", "https://github.com/bob/store"]


@pytest.mark.parametrize(
    "link",
    ["git+https://example.org/shop.git@{}#d/a.png", "https://gitlab.com/ada/shop/-/blob/{}/d/a.png?plain=1"],
)
def test_a_pinned_link_is_a_source_typed_or_listed(tmp_path, link):
    (tmp_path / "list").write_text(link := link.format(commit := "ab" * 20))
    for typed, plan in ([link], {}), ([], {"lists": "list"}):
        (source,) = job_for(load_settings(), typed, plan).sources
        assert (source.kind, source.within) == ("git", (f"{commit}/d/a.png",))


@pytest.mark.parametrize("budget", ["max_time", "max_disk"])
@pytest.mark.parametrize("typed", ["1." + "5" * 20_000, "9" * 400 + "s", "9" * 400 + "GB"], ids=lambda it: it[-3:])
def test_an_endless_number_is_no_budget(budget, typed):
    with pytest.raises(UsageError, match="with its unit"):
        job_for(load_settings(), ["."], {budget: typed})


def test_commas_in_searches_and_addresses_stay(tmp_path):
    lines = ["search:uml in:name,description", "https://example.org/full/800,600/a.png"]
    assert sources_in(tmp_path, "\n".join(lines)) == lines


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("ada/shop\nbobstore\n", "line 2: 'bobstore' is not"),
        ("ada/shop\nftp://example.org\n", "line 2: A URL must"),
        ("ours,theirs\nada/shop,bob/store\n", "columns 1 and 2"),
        ("name,stars\n", "lists no sources"),
    ],
)
def test_what_is_unclear_is_named(tmp_path, text, message):
    with pytest.raises(UsageError, match=message):
        sources_in(tmp_path, text)


def test_paths_are_taken_from_beside_the_list(tmp_path):
    write_files(
        tmp_path,
        {"study/list.txt": "figures/a.png\nmore", "study/figures/a.png": SEQUENCE, "study/more/b.png": CLASSES},
    )
    assert cli("crawl", "--from", "study/list.txt", "--json").rows[0]["kept"] == 2


def test_a_list_of_file_links_costs_one_visit_for_each_repository(github, serve, tmp_path):
    github.commit(
        "ada/shop", {"a.png": SEQUENCE, "d/b c.png": CLASSES, "unlisted.png": USE_CASES, "model.xmi": b"<x/>"}
    )
    rows = [
        f"ada/shop,{github.url}/ada/shop/tree/master/{path}" for path in ("a.png", "d/b c.png", "gone.png", "model.xmi")
    ]
    site = serve({"/u.png": USE_CASES})
    write_files(tmp_path, {"uml.csv": "\n".join(["Project,UML_files", *rows]), "more.txt": f"{site.url}/u.png"})
    outcome = cli("crawl", "--from", "uml.csv", "--from", "more.txt", "--json")

    (report,) = outcome.rows
    assert (outcome.status, report["seen"], report["kept"]) == (0, 4, 3)
    assert [(each["path"], each["error"]) for each in report["failures"]] == [
        ("gone.png", "the repository has no such file")
    ]
    assert len(github.hits) <= 7
