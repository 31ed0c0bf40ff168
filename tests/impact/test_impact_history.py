import os
import subprocess
from pathlib import Path

import pytest

from tests.support import write_files
from umlatlas import impact
from umlatlas.errors import UsageError
from umlatlas.impact.components import by_mapping

CLEAN = "date,text,components\n2024-01-02,one,core;ui\n2024-01-13,two,core\n2024-01-13,three,ui\n"


def read(text):
    Path("changes.csv").write_bytes(text.encode())
    return [(each.date, each.text, each.components) for each in impact.read_history("changes.csv")]


@pytest.mark.parametrize(
    "saved",
    [
        '\ufeffLog\r\n\r\nDate;Text;Components\r\n2.1.24;one;"ui; core;"\r\n13.1.24;two;core\r\n13.1.24;three;UI.',
        'text,component,date\none,"core, ui",1/2/24 9:00 AM\ntwo,core,1/13/24 9:00 AM\nthree,ui,1/13/24 1:00 PM',
        "date,text,components\n2024年1月2日,one,core、ui\n2024/1/13,two,core\n2024-01-13T10:00:00Z,three,ui",
        "date,text,components\n2024-01-13,three,ui\n2024-01-13,two,core\n2024-01-02,one,core;ui",
        "date,text,components\n13 Jan 2024,two,core\n2 Jan 2024,one,core;ui\n13 Jan 2024,three,ui",
    ],
)
def test_a_file_as_people_save_it_reads_as_a_clean_one(saved):
    expected = [
        ("2024-01-02", "one", ("core", "ui")),
        ("2024-01-13", "two", ("core",)),
        ("2024-01-13", "three", ("ui",)),
    ]
    assert read(saved) == read(CLEAN) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            CLEAN + "2024-02-01,,core\n2024-02-01,x, ; \n,x,core",
            "line 5: no text.\n.*line 6: no comp.*\n.*line 7: no date",
        ),
        (CLEAN + "soon,x,core", "line 5: 'soon' is not a date"),
        (CLEAN + "01/02/2024,x,core", "line 5: '01/02/2024' could have the day or the month first"),
        (CLEAN + "0001-01-01T00:00+01:00,x,core", "line 5: .* is not a date"),
        (CLEAN + "2024-02-01,x, y,core", "line 5: more cells"),
        ("text,components", "no changes"),
        ("text,files\nx,y", "columns text, components"),
    ],
)
def test_malformed_rows_are_named_by_line(text, message):
    with pytest.raises(UsageError, match=message):
        read(text)


def git(folder, *arguments):
    identity = "-c", "user.name=A", "-c", "user.email=a@example.org"
    environment = os.environ | {"GIT_CONFIG_GLOBAL": os.devnull}
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True, env=environment)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("repository")

    def commit(message, *paths):
        for path in paths:
            before = (folder / path).read_text() if (folder / path).exists() else f"{path}\n" * 50
            write_files(folder, {path: f"{before}more\n"})
        git(folder, "add", "-A")
        git(folder, "commit", "--allow-empty", "--allow-empty-message", "-m", message)

    git(folder, "init")
    git(folder, "config", "uploadpack.allowFilter", "true")
    commit("Start", "shop/pay/tax.py", "shop/cart.py", "shop/gone/old.py", "README.md")
    commit("Round tax\n\nSee https://example.org/1\nSigned-off-by: A <a@example.org>", "shop/pay/tax.py", "tests/t.py")
    commit("Doomed", "shop/gone/old.py")
    commit("Nothing")
    git(folder, "mv", "shop/pay", "shop/billing")
    git(folder, "rm", "-r", "shop/gone")
    commit("Move and edit", "shop/billing/tax.py")
    commit("", "shop/cart.py")
    commit("カートを直す", "shop/cart.py", "shop/画面 一覧/a.py")
    commit("Reformat", *(f"shop/m{number}.py" for number in range(9)))
    commit("Describe", "README.md")
    return folder


def touched(source, **options):
    return {each.text: " ".join(each.components) for each in impact.read_history(source, **options)}


def test_components_follow_the_layout_and_the_renames(repository):
    assert list(touched(repository).items()) == [
        ("Round tax See", "shop/billing tests"),
        ("Move and edit", "shop/billing"),
        ("カートを直す", "shop/cart shop/画面 一覧"),
        ("Describe", "README"),
    ]
    assert touched(repository, newest=1) == {"Describe": "README"}


def test_by_depth_and_under_a_folder(repository):
    assert touched(repository, depth=1)["Round tax See"] == "shop tests"
    assert touched(repository, depth=3)["Round tax See"] == "shop/billing/tax tests/t"
    inside = {"Round tax See": "billing", "Move and edit": "billing", "カートを直す": "cart 画面 一覧"}
    assert touched(repository, under="./shop/") == touched(repository / "shop") == inside


def test_by_a_mapping_whose_first_match_decides(repository):
    Path("map.csv").write_text("path,component\nshop\\billing\\,Money\nshop/m?.py,\nshop/c,Wrong\nsh*p,Front\n")
    assert touched(repository, mapping="map.csv") == {
        "Round tax See": "Money",
        "Doomed": "Front",
        "Move and edit": "Front Money",
        "カートを直す": "Front",
    }


def test_a_mapping_matches_accents_however_they_are_stored(tmp_path):
    (tmp_path / "map.csv").write_text("path,component\ncafe\u0301,Menu\nth\u00e9,Tea\n")
    assert list(map(by_mapping(tmp_path / "map.csv"), ["caf\u00e9/a.py", "the\u0301/b.py"])) == ["Menu", "Tea"]


def test_a_bare_partial_clone_is_read_without_a_download(repository, tmp_path):
    git(tmp_path, "clone", "--bare", "--filter=blob:none", repository.as_uri(), "clone")
    before = sorted((tmp_path / "clone/objects").rglob("*"))
    assert touched("clone")["カートを直す"] == "shop/cart shop/画面 一覧"
    assert sorted((tmp_path / "clone/objects").rglob("*")) == before


def test_wrong_sources_are_named(repository, tmp_path):
    write_files(tmp_path, {"plain/a.csv": CLEAN, "map.csv": "path,component\nnowhere,x"})
    git(tmp_path, "init", "empty")
    git(tmp_path, "clone", "--depth=1", repository.as_uri(), "shallow")
    for source, options, message in [
        ("missing", {}, "missing does not exist"),
        ("plain", {}, "not a git repository"),
        ("empty", {}, "has no commits"),
        ("shallow", {}, "shallow"),
        ("plain/a.csv", {"depth": 2}, "are for a repository"),
        (repository, {"under": "src"}, "no files in src"),
        (repository, {"depth": 0}, "at least 1"),
        (repository, {"depth": 1, "mapping": "map.csv"}, "not both"),
        (repository, {"mapping": "map.csv"}, "gives no file a component"),
    ]:
        with pytest.raises(UsageError, match=message):
            impact.read_history(source, **options)
