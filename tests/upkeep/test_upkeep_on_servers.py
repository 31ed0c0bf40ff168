"""On PostgreSQL, S3 and Elasticsearch: `make services`."""

import subprocess
from pathlib import Path

import psycopg
import pytest

from tests.cluster import fresh_cluster, object_store
from tests.indexer.conftest import elasticsearch_client, elasticsearch_settings, elasticsearch_url  # noqa: F401
from tests.services.layout import program
from tests.support import CLASSES, SEQUENCE, USE_CASES, contents, id_of, write_files
from tests.upkeep.damage import kinds
from umlatlas import Atlas
from umlatlas.errors import AtlasError


def test_a_cluster_is_checked_repaired_and_restored_by_the_documented_steps(cluster, tmp_path, monkeypatch):
    database, files, store = cluster["UMLATLAS_DATABASE_URL"], cluster["UMLATLAS_FILES_URL"], object_store(cluster)
    folder = write_files(tmp_path / "in", {"a.png": SEQUENCE, "b.png": CLASSES})
    with Atlas() as atlas:
        atlas.crawl(folder, text=False)
        labelled = atlas.label(id_of(SEQUENCE), "communication")
        before = contents(atlas)
        assert kinds(atlas.check()) | kinds(atlas.check(), "note") == set()
        subprocess.run([program("pg_dump"), "--format=custom", "--file=catalog.dump", database], check=True)

        store.rm(labelled.file)
        store.pipe({atlas.show(id_of(CLASSES)).file: b"rot", f"{files}/notes.txt": b""})
        with psycopg.connect(database) as connection:
            connection.execute("UPDATE groups SET reviewed = false; DROP INDEX ix_images_git_blob")
        checked = atlas.check(repair=True)
        assert kinds(checked, "repaired") == {"damaged_lookup", "wrong_group", "stale_entry"}
        assert (kinds(checked), kinds(checked, "note")) == ({"lost_file", "corrupt_file"}, {"foreign_file"})
        atlas.crawl(write_files(folder, {"after the dump.png": USE_CASES}), text=False)
        assert atlas.check().faults == []
        store.get(f"{files}/", "files/", recursive=True)

    with fresh_cluster() as other:
        for name, value in other.items():
            monkeypatch.setenv(name, value)
        store.put("files/", f"{other['UMLATLAS_FILES_URL']}/", recursive=True)
        restore = [program("pg_restore"), "--no-owner", "--single-transaction", "--dbname"]
        subprocess.run([*restore, other["UMLATLAS_DATABASE_URL"], "catalog.dump"], check=True)
        with Atlas("elsewhere") as restored:
            restored.reindex()
            checked = restored.check()
            assert (checked.faults, "unrecorded_file" in kinds(checked, "pending")) == ([], True)
            assert contents(restored) == before


@pytest.mark.parametrize(("version", "said"), [("9999", "A newer umlatlas"), ("3f9a0c1b77de", "Another program")])
def test_a_database_that_is_not_this_release_s_is_refused_untouched(cluster, version, said):
    with psycopg.connect(cluster["UMLATLAS_DATABASE_URL"], autocommit=True) as connection:
        connection.execute(f"CREATE TABLE alembic_version AS SELECT '{version}' AS version_num")
        with pytest.raises(AtlasError, match=said):
            Atlas().stats()
        assert connection.execute("SELECT count(*) FROM pg_tables WHERE schemaname = 'public'").fetchone() == (1,)
    assert not Path("atlas").exists()


def test_elasticsearch_is_compared_entry_by_entry(sound_folder, elasticsearch_settings, elasticsearch_client, sound):  # noqa: F811
    client, alias = elasticsearch_client, elasticsearch_settings.elasticsearch_index
    assert "unbuilt_index" in kinds(sound.check(), "pending")
    gone, changed, bare, *_ = (hit.id for hit in sound.search().hits)
    assert [each.kind for each in sound.check().findings] == ["uncompared"]
    source = client.get(index=alias, id=bare)["_source"]
    client.delete(index=alias, id=gone)
    client.update(index=alias, id=changed, doc={"type": ["photo"]})
    client.index(index=alias, id=bare, document=source)  # without its vector
    client.index(index=alias, id="f" * 64, document=source | {"id": "f" * 64}, refresh=True)
    found = {each.subject: each.kind for each in sound.check().faults}
    assert found == {gone: "missing_entry", changed: "stale_entry", bare: "stale_entry", "f" * 64: "surplus_entry"}
    assert sound.check(repair=True).faults == []
