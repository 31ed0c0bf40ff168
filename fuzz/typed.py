"""What users type, and the lists and tables that they keep."""

import json
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any

from fuzz.target import Target, in_tests, of_file, of_text
from tests.notation.models import shop
from umlatlas.crawler.lists import sources_in
from umlatlas.crawler.plan import job_with
from umlatlas.crawler.sources import parse_source, source_of_link
from umlatlas.datasets.manifest import COLUMNS, digest_of, manifest_at, read_manifest
from umlatlas.dates import read_dates
from umlatlas.impact.changes import read_changes
from umlatlas.indexer.words import looser, parse_query, words_of
from umlatlas.jobs.cron import next_due
from umlatlas.notation.json_form import as_json
from umlatlas.settings import SETTINGS_FILE, Settings, load_settings
from umlatlas.spreadsheet import read_table
from umlatlas.transform.reading import read_inputs, read_pairs

_SETTINGS = Settings()
_LINKS = [f"git+https://example.org/a.git@{'0' * 40}#a%20b.png", f"https://github.com/a/b/blob/{'0' * 40}/c.pdf#page=2"]
_LISTS = [
    "owner;name;stars\na;b;3\nc;d;4\n",
    'Shops\n\nurl,repo\n"https://example.org/",a/b\n',
    "- a/b # c\n1. org:d\n",
]
_ROW = f'{"0" * 64},class,train,"f",a,MIT,"{_LINKS[0]}",,,00,"a.png",0,,model,0.9,m,png,10,10,2026-01-31'
_CHANGES = 'id,date,text,components\n1,2024-03-31,"Fix it","core;web"\n2,"2024-04-01T10:00+02:00",Add it,Core\n'
_DATES = ["0001-01-01T00:00+01:00", "31/03/2024 2:30 PM\n1/4/2024", "2024年3月31日", "Mar 31, 2024"]
_TREE = {"label": "a", "children": [{"label": "b", "children": []}]}


def _read_source(text: str) -> None:
    for read in (parse_source, source_of_link):
        json.dumps(read(text, _SETTINGS).to_json(), ensure_ascii=False).encode()


def _read_query(text: str) -> None:
    words_of(text)
    query = parse_query(text[:1000])
    list(looser(query))


def _budget(option: str) -> Callable[[bytes], object]:
    def read(text: str) -> object:
        plan: Any = {option: text}
        return job_with(_SETTINGS, [], [], plan)

    return of_text(read)


def _read_settings(data: bytes) -> None:
    SETTINGS_FILE.write_bytes(data)
    _ = load_settings().github_url


def _read_manifest(file: Path) -> None:
    manifest_at(file)
    digest_of(read_manifest(file))


_SETTINGS_FILE = 'data = "~/a"\nkeep = ["er"]\nworkers = 2\ndelay = 0.5\nlfs = true\ngithub_api_url = "https://a.org"\n'

TARGETS = {
    "source": Target(of_text(_read_source), lambda: [*_LINKS, *in_tests("crawler/test_sources.py")]),
    "list": Target(
        of_file(lambda file: list(sources_in(file, _SETTINGS))), lambda: [*_LISTS, *in_tests("crawler/test_lists.py")]
    ),
    "query": Target(of_text(_read_query), lambda: in_tests("indexer/test_words.py", "indexer/test_finding.py")),
    "cron": Target(
        of_text(lambda text: next_due(text, "Europe/Paris", datetime(2026, 3, 28))),
        lambda: ["@daily", "*/5 1-3 1,15 jan-mar mon-fri", *in_tests("jobs/test_schedules.py", holding="*")],
    ),
    "max-time": Target(_budget("max_time"), lambda: ["2h30m", "1.5 days"]),
    "max-disk": Target(_budget("max_disk"), lambda: ["500MB", "1.5 GiB"]),
    "until": Target(_budget("until"), lambda: ["sequence=20,000,class=5", "100"]),
    "settings": Target(_read_settings, lambda: [_SETTINGS_FILE]),
    "spreadsheet": Target(of_file(lambda file: read_table(file, ["url"])), lambda: _LISTS),
    "manifest": Target(of_file(_read_manifest), lambda: [f"{','.join(COLUMNS)}\n{_ROW}\n"]),
    "changes": Target(of_file(read_changes), lambda: [_CHANGES]),
    "dates": Target(of_text(lambda text: read_dates(Path(), dict(enumerate(text.split("\n"))))), lambda: _DATES),
    "trees": Target(of_file(read_inputs), lambda: map(json.dumps, (_TREE, [_TREE], as_json(shop())))),
    "pairs": Target(of_file(read_pairs), lambda: [json.dumps({"input": _TREE, "output": _TREE}) + "\n"]),
}
