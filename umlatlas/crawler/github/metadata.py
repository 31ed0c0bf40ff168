"""Licence, stars and the like. They are asked for after a repository's images, which never wait for them."""

import asyncio
from collections.abc import Sequence
from typing import Any

import sqlalchemy as sa

from umlatlas.catalog.sources import is_described, move_source, record_repositories
from umlatlas.catalog.tables import Row, now
from umlatlas.crawler.beginning import source_row
from umlatlas.crawler.github.api import EVERYTHING, RESERVE, Api, repository_in
from umlatlas.crawler.ledger import SECONDS_BETWEEN_LOOKS, Ledger
from umlatlas.crawler.sources import Source, github_source
from umlatlas.errors import UnreadableSource
from umlatlas.pipelines.workspace import Workspace
from umlatlas.settings import Settings

_LONGEST_WAIT_WITHOUT_A_TOKEN = 120


def record(connection: sa.Connection, repositories: Sequence[dict[str, Any]], settings: Settings) -> list[Source]:
    """From the API's objects. One whose id is on record under another name has been renamed."""
    found = {each["id"]: github_source(each["full_name"], settings) for each in repositories}
    rows = [
        {
            "address": found[each["id"]].repository,
            "github_id": each["id"],
            "licence": (each.get("license") or {}).get("spdx_id"),
            "stars": each.get("stargazers_count"),
            "described": now() if "stargazers_count" in each else None,
            **{name: each.get(name) for name in ("language", "topics", "fork", "private")},
        }
        for each in repositories
    ]
    for address, github_id in record_repositories(connection, rows, settings.github_url):
        _renamed(connection, address, found[github_id], settings)
    return [found[each["id"]] for each in repositories]


def _renamed(connection: sa.Connection, address: str, new: Source, settings: Settings) -> None:
    old = github_source(address.removeprefix(f"{settings.github_url}/"), settings)
    for before, after in ((old, new), (old.wiki, new.wiki)):
        move_source(connection, before.key, source_row(after))


class Describer:
    def __init__(self, api: Api, workspace: Workspace, ledger: Ledger) -> None:
        self._api, self._workspace, self._ledger, self._catalog = api, workspace, ledger, workspace.catalog
        self._given_up_because: str | None = None

    async def run(self, all_read: asyncio.Event) -> None:
        """One process of a crawl at a time does this. A worker that finds another at it has better things to do."""
        while not (self._ledger.is_past_its_shift or self._given_up_because):
            is_last_look = all_read.is_set()
            if self._most_urgent():
                with self._catalog.locks.trying(self._ledger.tasks.describing_lock) as is_ours:
                    while is_ours and not (self._ledger.is_past_its_shift or self._given_up_because):
                        if not (task := self._most_urgent()):
                            break
                        await self._describe(task, all_read.is_set())
            if is_last_look and (self._ledger.is_shift or not self._most_urgent()):
                break
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS)
        if self._given_up_because:
            await all_read.wait()
            self._write_off(self._given_up_because)

    def _most_urgent(self) -> Row | None:
        with self._catalog.reading() as connection:
            return self._ledger.tasks.most_urgent(connection)

    async def _describe(self, task: Row, is_all_that_is_left: bool) -> None:
        settings, api, address = self._workspace.settings, self._api, task.repository
        with self._catalog.reading() as connection:
            is_due = address.startswith(f"{settings.github_url}/") and not is_described(connection, address)
            is_listing = self._ledger.tasks.is_open(connection, "listing")
        if is_due and (left := api.waits.seconds_left("core", EVERYTHING, *[RESERVE] * is_listing)):
            if not is_all_that_is_left:
                await asyncio.sleep(min(left, 1))
            elif api.has_token or left <= _LONGEST_WAIT_WITHOUT_A_TOKEN:
                await api.waits.sleep_a_little(left)
            else:
                self._given_up_because = "GitHub's API is down, or its hourly quota is spent (GITHUB_TOKEN raises it)"
            return
        try:
            if is_due and not await self._fetch(address):
                return
        except UnreadableSource as error:
            if not api.has_answered:
                self._given_up_because = str(error)
                return
            self._workspace.notes.append(f"the next crawl asks again for the metadata of {address}: {error}")
        with self._catalog.writing() as connection:
            self._ledger.tasks.update(connection, task.id, urgency=0)

    async def _fetch(self, address: str) -> bool:
        """False if it has to wait."""
        settings = self._workspace.settings
        url = f"{self._api.url}/repos{address.removeprefix(settings.github_url)}"
        if not (answer := await self._api.attempt(url, "core")):
            return False
        if answer.status == 200:
            with self._catalog.writing() as connection:
                (source,) = record(connection, [repository_in(answer.body)], settings)
                if source.repository != address:
                    _renamed(connection, address, source, settings)
        return True

    def _write_off(self, cause: str) -> None:
        with self._catalog.writing() as connection:
            number = self._ledger.tasks.write_off_metadata(connection)
        note = f"{number:,} of the repositories have no metadata yet, which the next crawl asks for again: {cause}"
        self._workspace.notes.append(note)
