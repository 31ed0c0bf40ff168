import pytest

from tests.harvest import LOCAL, REFUND, SMALL_SEQUENCE, STATES
from tests.support import CHART, SEQUENCE, csv_rows, id_of
from umlatlas.errors import NotFound, UsageError


def test_a_saved_search_stays_live_with_its_additions_and_exclusions(curated):
    collections = curated.collections
    collections.save("talks", type="sequence")
    collections.save("slip", "sequense")
    assert (collections.size("talks"), collections.size("slip"), curated.search("sequense").forgiven) == (2, 0, True)
    collections.delete("slip")
    collections.add("talks", id_of(STATES)[:8])
    saved = collections.exclude("talks", id_of(SMALL_SEQUENCE))
    curated.label(id_of(LOCAL), "sequence")

    assert (saved.search, saved.added, saved.excluded) == ("--type sequence", 1, 1)
    assert [each.id for each in collections.diagrams("talks")] == [id_of(each) for each in (STATES, LOCAL, REFUND)]
    assert [each.id for each in collections.excluded("talks")] == [id_of(SEQUENCE)]
    curated.export("out", collection="talks", owner="ben,cy", format="manifest")
    assert {row["sha256"] for row in csv_rows("out/manifest.csv")} == {id_of(STATES), id_of(REFUND)}

    collections.add("talks", id_of(SEQUENCE))
    assert collections.size("talks") == 4
    collections.delete("talks")
    assert (collections.all(), curated.show(id_of(STATES)).kept) == ([], True)


def test_a_search_by_picture_or_by_a_relative_folder_is_saved_whole(curated, harvest, monkeypatch, tmp_path):
    curated.collections.save("alike", like=STATES, type="behaviour")
    monkeypatch.chdir(harvest.folder)
    curated.collections.save("here", source=".")
    monkeypatch.chdir(tmp_path)
    assert next(curated.collections.ids("alike")) == id_of(STATES)
    assert list(curated.collections.ids("here")) == [id_of(LOCAL)]
    curated.export("out", collection="here", format="manifest")
    assert "collection save here --source FOLDER" in (tmp_path / "out/README.md").read_text()


def test_mistakes_are_named(curated):
    curated.collections.add("mine", id_of(STATES))
    with pytest.raises(UsageError, match="or replace it"):
        curated.collections.save("mine", "order")
    with pytest.raises(UsageError, match="is a reject"):
        curated.collections.add("mine", id_of(SEQUENCE), id_of(CHART))
    with pytest.raises(UsageError, match="A name has"):
        curated.collections.save("a/b")
    with pytest.raises(NotFound, match="The collections are: mine"):
        curated.export("out", collection="mien")
    assert curated.collections.size("mine") == 1
