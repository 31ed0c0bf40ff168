import re
import shlex

from tests.documents import docx_with
from tests.servers import GitHost
from tests.support import CLASSES, EXAMPLES, SEQUENCE, USE_CASES, contents, id_of, write_files
from tests.upkeep.damage import file_of, kinds, run_sql
from umlatlas import Atlas

ER, STATES, PACKAGES = (
    (EXAMPLES / "shop" / name).read_bytes()
    for name in ("orders-database-er.png", "order-states.png", "shop-packages.svg")
)


def sources_to_crawl(checked):
    return {
        shlex.split(found)[0] for each in checked.faults for found in re.findall("`umlatlas crawl (.*?)`", each.remedy)
    }


def test_the_advice_brings_files_back_from_unchanged_sources_and_from_history(github, serve, tmp_path):
    github.commit("shop/docs", {"a.png": SEQUENCE})
    plain = GitHost(tmp_path / "host")
    plain.commit("plain", {"p.svg": PACKAGES, "old.png": STATES})
    site = serve({"/": '<img src="b.png">', "/b.png": CLASSES})
    folder = write_files(tmp_path / "my folder", {"er.png": ER, "report.docx": docx_with([[USE_CASES]])})
    with Atlas(keep="er", delay=0) as atlas:
        atlas.crawl("shop/docs", f"git+{plain.url}/plain", site.url, folder, text=False)
        plain.commit("plain", {"old.png": None})
        atlas.crawl(f"git+{plain.url}/plain", text=False)
        atlas.label(id_of(SEQUENCE), "communication")
        stats, diagrams, _ = contents(atlas)
    with Atlas(delay=0) as atlas:
        for data in (SEQUENCE, STATES, PACKAGES, ER, USE_CASES):
            file_of(atlas, data).unlink()
        file_of(atlas, CLASSES).write_bytes(CLASSES[:-1] + b"x")
        assert all("check --repair" in each.remedy for each in atlas.check().faults)
        checked = atlas.check(repair=True)
        assert (len(checked.faults), kinds(checked)) == (6, {"lost_file", "corrupt_file"})
        report = atlas.crawl(*sources_to_crawl(checked), text=False)
        plain.close()
        assert (atlas.check().faults, report.decoded) == ([], 0)
        assert atlas.stats() == stats
        assert {each.id: each.type for each in atlas.search().hits} == {each.id: each.type for each in diagrams}


def test_lost_rows_come_back_from_an_unchanged_repository_to_their_labels(github, atlas):
    github.commit("shop/docs", {"a.png": SEQUENCE, "b.png": CLASSES})
    atlas.crawl("shop/docs", text=False)
    atlas.label(id_of(SEQUENCE), "communication")
    run_sql(atlas, f"DELETE FROM images WHERE id = '{id_of(SEQUENCE)}'; DELETE FROM sightings WHERE path = 'b.png'")
    assert kinds(atlas.check(repair=True)) == {"lost_rows", "unseen_image"}
    atlas.crawl("shop/docs", text=False)
    assert atlas.check(repair=True).faults == []
    assert atlas.stats().by_type == {"class": 1, "communication": 1}


def test_a_file_that_is_lost_for_good_can_be_given_up(sound):
    file_of(sound, PACKAGES).unlink()
    (fault,) = sound.check(repair=True).faults
    sound.remove(re.search("`umlatlas remove (.*?)`", fault.remedy)[1])
    assert sound.check().faults == []
