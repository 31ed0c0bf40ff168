"""All that a disturbed run must leave as an undisturbed one does, without times and serial numbers."""

import hashlib
import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import sqlalchemy as sa

from faults.case import expect
from umlatlas import Atlas, layout
from umlatlas.catalog.database import Database

State = dict[str, list[str]]

ATLAS = "atlas"
_HISTORY = ("crawls", "tasks", "runs", "changes", "pauses", "buckets")
_UNFINISHED = "SELECT title FROM runs WHERE ended IS NULL UNION ALL SELECT key FROM tasks WHERE state = 'working'"
_QUERIES = ("", "order", "checkout sequence", "payment")
_CHANCE = re.compile(r"127\.0\.0\.1:\d+|\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d[.\d]*")


def state_of(folder: Path, variables: Mapping[str, str]) -> State:
    settings = {name.removeprefix("UMLATLAS_").lower(): value for name, value in variables.items()}
    is_ours = settings.pop("pythonpath", None) is None  # another package's atlas may be of a newer format
    found = {"files": list(_files(folder))}
    with closing(Database(settings.get("database_url") or folder / ATLAS / layout.CATALOG)) as database:
        found |= _tables(database)
    if is_ours:
        with Atlas(folder / ATLAS, **settings) as atlas:
            found |= _answers(atlas)
    return {
        name: sorted(_CHANCE.sub("*", line.replace(str(folder), "")) for line in lines) for name, lines in found.items()
    }


def expect_same(found: State, wanted: State) -> None:
    differences = [
        f"\n  {name} {verb} {line[:600]}"
        for name in sorted(found.keys() | wanted.keys())
        for verb, one, other in (("has", found, wanted), ("lacks", wanted, found))
        for line in sorted(set(one.get(name, ())) - set(other.get(name, ())))[:3]
    ]
    expect(found == wanted, f"it differs from an undisturbed run:{''.join(differences) or ' rows are repeated'}")


def _files(folder: Path) -> Iterator[str]:
    for path in folder.rglob("*"):
        if path.is_dir() or path.suffix == ".sqlite":
            yield str(path)
        elif path.name == "backup.json":
            yield f"{path} {path.read_text()}"  # it names the folder
        elif path.parent.name != layout.LOCKS:
            yield f"{path} {hashlib.sha256(path.read_bytes()).hexdigest()}"


def _tables(database: Database) -> State:
    with database.reading() as connection:
        (schema := sa.MetaData()).reflect(connection)
        keys: dict[int, str] = dict(connection.execute(sa.select(*schema.tables["sources"].c["id", "key"])).all())

        def lasting(row: Mapping[Any, Any]) -> str:
            is_serial = isinstance(row.get("id"), int)
            kept = {name: value for name, value in row.items() if name != "batch" and not (is_serial and name == "id")}
            return str([f"{name}={keys[value] if name == 'source_id' else value}" for name, value in kept.items()])

        tables = (table for name, table in schema.tables.items() if name not in _HISTORY)
        found = {table.name: list(map(lasting, connection.execute(table.select()).mappings())) for table in tables}
        return found | {"unfinished": list(connection.scalars(sa.text(_UNFINISHED)))}


def _answers(atlas: Atlas) -> State:
    found = {"stats": [repr(atlas.stats())]}
    for text in _QUERIES:
        results = atlas.search(text, facets=True)
        hits = (f"{place} {hit.id} {hit.type} {len(hit.sightings)}" for place, hit in enumerate(results.hits))
        found[f"search {text!r}"] = [f"{results.total} {results.facets}", *hits]
    if atlas.stats().kept:
        with TemporaryDirectory() as exported:
            atlas.export(exported, format="manifest", split="none", private=True)
            found["manifest"] = Path(exported, "manifest.csv").read_text().splitlines()
    return found
