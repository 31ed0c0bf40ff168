"""The repositories of an organisation, a user, a search or all of GitHub. A stopped list goes on at its next page."""

import asyncio
from collections.abc import AsyncIterator

from umlatlas.crawler.github import metadata
from umlatlas.crawler.github.api import Answer, Api, Page, repositories_in
from umlatlas.crawler.github.search import Cursor, search_pages
from umlatlas.crawler.ledger import Ledger, Postponed, Visit
from umlatlas.errors import UnreadableSource
from umlatlas.pipelines.workspace import Workspace

_MOST_AHEAD = 5000


class Listing:
    def __init__(self, api: Api, workspace: Workspace, ledger: Ledger) -> None:
        self._api, self._workspace, self._ledger = api, workspace, ledger

    async def read(self, visit: Visit) -> None:
        settings, cursor = self._workspace.settings, dict(visit.task.cursor or {})
        prefix, _, what = visit.source.location.partition(":")
        takes_forks = settings.forks or prefix == "search"  # a search gives forks only when its query asks
        if prefix == "search":
            pages = search_pages(
                self._api, what if "fork:" in what or not settings.forks else f"{what} fork:true", cursor
            )
        else:
            pages = self._all_pages(what, cursor) if prefix == "all" else self._owner_pages(prefix, what, cursor)
        async for page in pages:
            wanted = [each for each in page if takes_forks or not each.get("fork")]
            cursor["forks"] = cursor.get("forks", 0) + len(page) - len(wanted)
            with self._workspace.catalog.writing() as connection:
                self._ledger.add(connection, metadata.record(connection, wanted, settings))
                self._ledger.tasks.update(connection, visit.task.id, cursor=cursor)
            await self._until_there_is_room()
        if forks := cursor.get("forks"):
            visit.note(f"{visit.source.location} also has forks ({forks:,}), which --forks takes")

    async def _until_there_is_room(self) -> None:
        while not self._ledger.is_winding_down:
            with self._workspace.catalog.reading() as connection:
                if not self._ledger.tasks.has_backlog(connection, _MOST_AHEAD):
                    return
            await asyncio.sleep(1)
        raise Postponed

    async def _owner_pages(self, prefix: str, name: str, cursor: Cursor) -> AsyncIterator[Page]:
        """In the order of creation, in which a new repository does not push others onto a page already read."""
        as_org, as_user = (
            f"{self._api.url}/{kind}/{name}/repos?per_page=100&sort=created&direction=asc" for kind in ("orgs", "users")
        )
        cursor.setdefault("next", as_org if prefix == "org" else as_user)
        met = set[tuple[int, ...]]()
        while cursor["next"]:
            answer = await self._api.get(cursor["next"], "core")
            if answer.status == 404 and cursor["next"] == as_org:
                cursor["next"] = as_user
            elif answer.status == 404:
                raise UnreadableSource(f"GitHub has no organisation or user called {name}", "missing")
            else:
                page, cursor["next"] = _repositories(answer), answer.next_page
                if (ids := tuple(each["id"] for each in page)) in met and cursor["next"]:
                    raise UnreadableSource("GitHub gives the same page over and over", "incomplete")
                met.add(ids)
                yield page

    async def _all_pages(self, ids: str, cursor: Cursor) -> AsyncIterator[Page]:
        after, _, last = ids.partition("..")
        cursor.setdefault("since", int(after or 0))
        while not last or cursor["since"] < int(last):
            page = _repositories(await self._api.get(f"{self._api.url}/repositories?since={cursor['since']}", "core"))
            if not page or page[-1]["id"] <= cursor["since"]:
                return
            cursor["since"] = page[-1]["id"]
            yield [each for each in page if not last or each["id"] <= int(last)]


def _repositories(answer: Answer) -> Page:
    if answer.status != 200:
        raise UnreadableSource(answer.complaint)
    return repositories_in(answer.body)
